// Every kernel. It is built twice: for chacha20's, with USES_CHACHA20 as 1, and for the others.
#ifndef USES_CHACHA20
#define USES_CHACHA20 0
#endif
#define DLRAND_STRICT_FLOATS // As CMakeLists.txt makes them.
#include "float16.h"

#define GLOBAL
#define SHARED
#define BARRIER __syncthreads()
#define ATOMIC_ADD atomicAdd
#define ON_CPU 0
#define DEVICE_FN static __device__ __forceinline__
#define VECTOR_BLOCKS 0

#if !USES_CHACHA20
#include "device/kernels/basic_kernels.h"
#endif
#include "device/kernels/op_kernels.h"

DEVICE_FN worker this_thread(const launch *job, dlrand_u64 *shared) {
  return worker{(dlrand_u64)blockIdx.x * blockDim.x + threadIdx.x, job->items,
                (dlrand_u64)gridDim.x * blockDim.x, threadIdx.x, shared};
}

// Asking for only 2 resident blocks lets the compiler keep round keys in registers, and not spill.
// The float64 op kernels may need the registers of both, and so does a larger block.
#define KERNEL(name, threads, width)                                                               \
  extern "C" __global__ void __launch_bounds__(threads,                                            \
                                               (threads) * (width) > 32 * GROUP_THREADS ? 1 : 2)   \
      name(const __grid_constant__ launch job, const buffers data)

#define BASIC_KERNEL(name, op, bytes, format, dense)                                               \
  KERNEL(name, GROUP_THREADS, 32) {                                                                \
    run_basic(kernel_variant{KERNEL_##op, bytes, DLRAND_FORMAT_##format, dense, 0}, &job, data,    \
              this_thread(&job, nullptr));                                                         \
  }

#define BASIC_KERNELS(op, bytes, format)                                                           \
  BASIC_KERNEL(general_##op##_##bytes##_##format, op, bytes, format, false)                        \
  BASIC_KERNEL(dense_##op##_##bytes##_##format, op, bytes, format, true)

#define FILL_KERNEL(name, width, block_values, unit_values)                                        \
  KERNEL(name##_##width, GROUP_THREADS, width) {                                                   \
    run_##name##_##width(&job, data, this_thread(&job, nullptr));                                  \
  }

#define ROW_KERNEL(name, width, most_threads)                                                      \
  KERNEL(name##_##width, most_threads, width) {                                                    \
    __shared__ __align__(STORE_BYTES) dlrand_u64 shared[SHARED_WORDS];                             \
    run_##name##_##width(&job, data, this_thread(&job, shared));                                   \
  }

// These have the registers of a float64 kernel. nvcc drops the shared memory of one that fills.
#define CHACHA20_KERNEL(name, width, block_values, unit_values)                                    \
  KERNEL(chacha20_##name##_##width, GROUP_THREADS, 64) {                                           \
    __shared__ __align__(STORE_BYTES) dlrand_u64 shared[SHARED_WORDS];                             \
    run_##name##_##width(&job, data, this_thread(&job, shared));                                   \
  }

#if USES_CHACHA20
EACH_CHACHA20_KERNEL(CHACHA20_KERNEL)
#else
EACH_BASIC_KERNEL(BASIC_KERNELS)
EACH_OP_KERNEL
#endif
