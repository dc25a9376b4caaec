# Each folder is a layer, and includes only those before it:
# simd, engine, ciphers, samplers, generators, plugin.
include_directories(. ../..) # The root is for abi/private.

# These are compiled once, for any processor.
dlrand_add_backend(cpu ${common_sources}
  engine/batch.c engine/gather.c engine/plan.c engine/scatter.c engine/tally.c engine/tiling.c
  samplers/elementwise/ranges.c samplers/rows/shuffle.c generators/torch_cuda/walk.c
  plugin/device.c plugin/dispatch.c plugin/isa.c plugin/parallel.c plugin/pool.c plugin/work_queue.c)
target_link_libraries(dlrand_cpu PRIVATE dlrand_system)
target_compile_definitions(dlrand_cpu PRIVATE OFFERS_MEASURING OFFERS_THREADS)

# These are compiled for each instruction set. The lists differ in how they are scheduled.
set(ordinary
  samplers/attempts.c samplers/convert.c samplers/native.c
  samplers/elementwise/bits.c samplers/elementwise/choice.c samplers/elementwise/dropout.c
  samplers/elementwise/exponential.c samplers/elementwise/keys.c samplers/elementwise/normal.c
  samplers/elementwise/discrete.c samplers/elementwise/rejection.c
  samplers/rows/multinomial.c samplers/rows/rank.c
  samplers/tokens/draw.c samplers/tokens/kept.c samplers/tokens/tokens.c
  generators/generators.c generators/mt19937.c generators/philox/short_runs.c
  generators/philox/small.c generators/threefry/sorted.c generators/xla.c generators/chacha20.c)
# A cipher's rounds and their consumers, which must stay in their hand-interleaved order.
set(rounds
  ciphers/chacha20.c ciphers/cipher.c ciphers/philox.c ciphers/threefry_runs.c
  generators/philox/philox.c generators/torch_cuda/draws.c
  samplers/elementwise/bernoulli.c samplers/elementwise/randint.c samplers/elementwise/uniform.c)
# Independent chains of operations, which GCC must be told to interleave.
set(chains
  ciphers/threefry.c generators/threefry/samplers.c generators/torch_cuda/values.c
  samplers/rejection_kernels.c samplers/staged_exponentials.c samplers/staged_normals.c
  samplers/rows/correlate.c samplers/rows/dirichlet.c samplers/rows/permute.c samplers/rows/search.c
  samplers/elementwise/rounding.c samplers/tokens/logits.c generators/threefry/nx_short_runs.c)
# Rounds interleaved with a transform. GCC's second pressure algorithm spills far less in them.
set(interleaved generators/threefry/jax_normals.c)

# These need AVX-512's registers and masked stores.
set(avx512_rounds generators/philox/masked_patch.c)
set(avx512_interleaved
  generators/philox/interleaved_exponentials.c generators/philox/interleaved_normals.c)

# CMake itself ignores the options of a file that is missing, which would lose speed silently.
function(schedule options)
  foreach(file IN LISTS ARGN)
    if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
      message(FATAL_ERROR "${file} has scheduler options, but does not exist")
    endif()
  endforeach()
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # Their loops are a few instructions long, and are slower across a cache line's end.
  schedule(-falign-loops=64 engine/gather.c engine/scatter.c)
  schedule("-fno-tree-ter;-fno-schedule-insns2" ${rounds} ${avx512_rounds})
  schedule("-fschedule-insns;-fsched-pressure" ${chains})
  schedule("-fno-tree-ter;-fschedule-insns;-fsched-pressure;--param=sched-pressure-algorithm=2"
    ${interleaved} ${avx512_interleaved})
elseif(CMAKE_C_COMPILER_ID MATCHES Clang)
  set(in_order -mllvm -enable-misched=false)
  schedule("${in_order}" ${rounds} ${avx512_rounds} ${interleaved} ${avx512_interleaved})
  # It would count trailing zeros in vectors, which have no instruction for that.
  schedule("${in_order};-fno-slp-vectorize" samplers/elementwise/randint.c)
  # The normals alone gain a tenth from scheduling, by an option that not every LLVM has.
  include(CheckCCompilerFlag)
  check_c_compiler_flag("-mllvm -misched-topdown" DLRAND_HAS_TOP_DOWN_SCHEDULER)
  if(DLRAND_HAS_TOP_DOWN_SCHEDULER)
    schedule("-mllvm;-misched-topdown" generators/philox/interleaved_normals.c)
  endif()
endif()

set(holder dlrand_cpu)
if(DLRAND_STATIC)
  set(holder dlrand)
endif()

# The other arguments are the instruction set's compiler flags.
function(add_isa name)
  add_library(dlrand_cpu_${name} OBJECT ${ordinary} ${rounds} ${chains} ${interleaved})
  target_compile_definitions(dlrand_cpu_${name} PRIVATE ISA=${name} ISA_HEADER="${name}.h")
  target_compile_options(dlrand_cpu_${name} PRIVATE ${ARGN})
  target_link_libraries(dlrand_cpu_${name} PRIVATE dlrand_abi dlrand_build_options)
  target_sources(${holder} PRIVATE $<TARGET_OBJECTS:dlrand_cpu_${name}>)
  set(DLRAND_CPU_ISAS ${DLRAND_CPU_ISAS} ${name} PARENT_SCOPE)
endfunction()

option(DLRAND_EMULATE_AVX512 "For tests: build the AVX-512 code for AVX2, with SIMDe" OFF)

add_isa(scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  # GCC clears a word's low half with a 16-bit move. At -O1, GCC 12 then goes on with the float that
  # the word was copied from, and so skips nx's rounding to bfloat16. This forbids such moves.
  target_compile_options(dlrand_cpu_scalar PRIVATE $<$<C_COMPILER_ID:GNU>:-mtune-ctrl=partial_reg_stall>)
  add_isa(avx2 -mavx2 -mfma -mf16c)
  if(DLRAND_EMULATE_AVX512)
    add_isa(avx512 -mavx2 -mfma -mf16c -O1 -Wno-psabi)
    target_include_directories(dlrand_cpu_avx512 PRIVATE tests/emulated_avx512)
    target_compile_definitions(dlrand_cpu_avx512 PRIVATE EMULATED_AVX512)
    target_compile_definitions(dlrand_cpu PRIVATE EMULATED_AVX512)
  else()
    add_isa(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mf16c)
  endif()
  target_sources(dlrand_cpu_avx512 PRIVATE ${avx512_rounds} ${avx512_interleaved})
else()
  add_isa(neon)
endif()

list(TRANSFORM DLRAND_CPU_ISAS PREPEND dlrand_cpu_ OUTPUT_VARIABLE parts)
dlrand_prefix_names(cpu TARGETS dlrand_cpu ${parts} NAMES ${common_names} LENT_THREADS MEASURING
  choose_isa choose_schedule clear_gaps count_threads fill_patches fill_samples find_source
  gather_by_row gather_f32 gather_f64 gather_integers gather_ranges join_tallies plan_patch
  plan_request pool_run pool_stop processor_name read_strided report_ranges run_queue sample_count
  sample_real scatter shuffle_sampler start_joint_tallies start_tallies store_components
  store_indices take_work tally_elements tile_real walk_torch_cuda)

if(DLRAND_TESTS)
  add_subdirectory(tests)
endif()
