dlrand_add_plugin(cpu
  ../common/axes.c ../common/generators.c ../common/rows.c ../common/table.c
  batch.c device.c gather.c isa.c parallel.c plan.c pool.c requests.c row_requests.c scatter.c shuffle.c
  tile.c turns.c)
target_sources(dlrand_cpu PRIVATE mt19937.c mt19937_floats.c)
target_link_libraries(dlrand_cpu PRIVATE Threads::Threads)
target_compile_definitions(dlrand_cpu PRIVATE GENERATOR_COUNT=GENERATOR_IDS OFFERS_THREADS)
dlrand_install_plugin(cpu)

# Compiles path/ for one instruction set. `transforms` is woven or passes, and the other arguments
# are its compiler flags.
function(add_cpu_path name transforms)
  add_library(dlrand_cpu_${name} OBJECT
    path/attempts.c path/bernoulli.c path/bits.c path/blocks.c path/by_rows.c path/choice.c
    path/convert.c path/dropout.c path/exponential.c path/foreign.c path/jax_normals.c path/keys.c
    path/methods.c path/multinomial.c path/normal.c path/permute.c path/randint.c path/rank.c
    path/row_widths.c path/samplers.c path/short_runs.c path/sorted.c path/tabled.c path/threefry.c
    path/threefry_runs.c path/uniform.c path/xla.c
    path/${transforms}/exponential.c path/${transforms}/normal.c)
  target_compile_definitions(dlrand_cpu_${name} PRIVATE PATH=${name} PATH_LANES="lanes_${name}.h")
  target_compile_options(dlrand_cpu_${name} PRIVATE ${ARGN})
  target_link_libraries(dlrand_cpu_${name} PRIVATE dlrand_abi dlrand_build_options)
  target_link_libraries(dlrand_cpu PRIVATE dlrand_cpu_${name})
  set(DLRAND_CPU_PATHS ${DLRAND_CPU_PATHS} ${name} PARENT_SCOPE)
endfunction()

# Compilers must leave the rounds in their hand-interleaved order, and GCC must be told to interleave
# the samplers' chains. Its second pressure algorithm spills far less in the woven loops.
set(rounds path/bernoulli.c path/blocks.c path/randint.c path/threefry_runs.c path/uniform.c
  path/whole_patches.c)
set(woven path/jax_normals.c path/woven/exponential.c path/woven/normal.c)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(${rounds} PROPERTIES
    COMPILE_OPTIONS "-fno-tree-ter;-fno-schedule-insns2")
  set_source_files_properties(${woven} PROPERTIES
    COMPILE_OPTIONS "-fno-tree-ter;-fschedule-insns;-fsched-pressure;--param=sched-pressure-algorithm=2")
  set_source_files_properties(path/foreign.c path/methods.c path/passes/exponential.c
    path/passes/normal.c path/permute.c path/row_widths.c path/threefry.c PROPERTIES
    COMPILE_OPTIONS "-fschedule-insns;-fsched-pressure")
elseif(CMAKE_C_COMPILER_ID STREQUAL Clang)
  set_source_files_properties(${rounds} ${woven} PROPERTIES COMPILE_OPTIONS "-mllvm;-enable-misched=false")
  # The normals alone gain a tenth from scheduling, by an option that not every LLVM has.
  include(CheckCCompilerFlag)
  check_c_compiler_flag("-mllvm -misched-topdown" DLRAND_HAS_TOP_DOWN_SCHEDULER)
  if(DLRAND_HAS_TOP_DOWN_SCHEDULER)
    set_source_files_properties(path/woven/normal.c PROPERTIES COMPILE_OPTIONS "-mllvm;-misched-topdown")
  endif()
  # It would count trailing zeros in vectors, which have no instruction for that.
  set_property(SOURCE path/randint.c APPEND PROPERTY COMPILE_OPTIONS -fno-slp-vectorize)
endif()

option(DLRAND_EMULATE_AVX512 "For tests: build the AVX-512 path for AVX2, with SIMDe" OFF)

add_cpu_path(scalar passes)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_cpu_path(avx2 passes -mavx2 -mfma -mf16c)
  if(DLRAND_EMULATE_AVX512)
    add_cpu_path(avx512 woven -mavx2 -mfma -mf16c -O1 -Wno-psabi)
    target_include_directories(dlrand_cpu_avx512 PRIVATE tests/emulated_avx512)
    target_compile_definitions(dlrand_cpu_avx512 PRIVATE EMULATED_AVX512)
    set_source_files_properties(isa.c PROPERTIES COMPILE_DEFINITIONS EMULATED_AVX512)
  else()
    add_cpu_path(avx512 woven -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mf16c)
  endif()
  target_sources(dlrand_cpu_avx512 PRIVATE path/whole_patches.c) # It needs masked stores.
else()
  add_cpu_path(neon passes)
endif()

if(DLRAND_TESTS)
  add_subdirectory(tests)
endif()
