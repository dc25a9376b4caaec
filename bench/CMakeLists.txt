# The timing harness, which `dlrand bench` uses too. Only dlrand_bench sees the peers.
add_library(dlrand_timing STATIC race.c workloads.c)
target_link_libraries(dlrand_timing PUBLIC dlrand_support PRIVATE dlrand_build_options)

if(NOT DLRAND_BENCH)
  return()
endif()

if(TARGET dlrand_cuda)
  add_executable(dlrand_bench_gpu gpu.c)
  target_link_libraries(dlrand_bench_gpu PRIVATE dlrand_timing dlrand_build_options)
  dlrand_link_cuda_driver(dlrand_bench_gpu)
  find_library(CURAND_LIBRARY NAMES curand libcurand.so.10
               HINTS "${DLRAND_CUDA_ROOT}" PATH_SUFFIXES lib64 lib)
  if(CURAND_LIBRARY)
    target_compile_definitions(dlrand_bench_gpu PRIVATE HAVE_CURAND)
    target_link_libraries(dlrand_bench_gpu PRIVATE "${CURAND_LIBRARY}")
  endif()
endif()

add_executable(dlrand_bench checks.c main.c report.c scale.c shapes.c versus.c)
string(REPLACE GNU GCC compiler "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
target_compile_definitions(dlrand_bench PRIVATE COMPILER_NAME="${compiler}")
target_link_libraries(dlrand_bench PRIVATE dlrand_timing dlrand_build_options)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
if(RANDOM123_INCLUDE_DIR)
  target_sources(dlrand_bench PRIVATE random123.c)
  target_include_directories(dlrand_bench SYSTEM PRIVATE "${RANDOM123_INCLUDE_DIR}")
  target_compile_definitions(dlrand_bench PRIVATE HAVE_RANDOM123)
endif()

set(mkl_roots $ENV{MKLROOT} "${PROJECT_SOURCE_DIR}/build/mkl")
find_path(MKL_INCLUDE_DIR mkl_vsl.h HINTS ${mkl_roots} PATH_SUFFIXES include mkl)
find_library(MKL_LIBRARY NAMES mkl_rt libmkl_rt.so.2 HINTS ${mkl_roots} PATH_SUFFIXES lib)
if(MKL_INCLUDE_DIR AND MKL_LIBRARY)
  target_sources(dlrand_bench PRIVATE mkl.c)
  target_include_directories(dlrand_bench SYSTEM PRIVATE "${MKL_INCLUDE_DIR}")
  target_compile_definitions(dlrand_bench PRIVATE HAVE_MKL)
  target_link_libraries(dlrand_bench PRIVATE "${MKL_LIBRARY}" Threads::Threads)
  # MKL must see mkl.c's answers to its vendor check.
  set_target_properties(dlrand_bench PROPERTIES ENABLE_EXPORTS ON)
endif()
