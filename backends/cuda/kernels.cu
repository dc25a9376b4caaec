// Every kernel. The test driver compiles this same file for the host, so it must stay free of
// barriers, warp operations and inline PTX.
#include <dlrand/kernel/portable.h>

#define GLOBAL
#define DEVICE_FN static __device__ __forceinline__
#define VECTOR_BLOCKS 0

#include "device/kernels/basic_kernels.h"
#include "device/kernels/op_kernels.h"
#include "grid.h"

// A block's threads take neighbouring units, so that a warp's stores coalesce.
#define THREAD_UNITS                                                                               \
  (dlrand_u64) blockIdx.x *BLOCK_THREADS + threadIdx.x, job.units,                                 \
      (dlrand_u64)gridDim.x *BLOCK_THREADS

// Asking for only 2 resident blocks lets the compiler keep round keys in registers, and not spill.
// The float64 op kernels may need the registers of both.
#define KERNEL(name, resident)                                                                     \
  extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, resident)                            \
      name(const __grid_constant__ launch job, const buffers data)

#define DEFINE_KERNEL(name, op, bytes, format, dense)                                              \
  KERNEL(name, 2) {                                                                                \
    run_units(kernel_variant{KERNEL_##op, bytes, DLRAND_FORMAT_##format, dense, 0}, &job, data,    \
              THREAD_UNITS);                                                                       \
  }

#define DEFINE_KERNELS(op, bytes, format)                                                          \
  DEFINE_KERNEL(general_##op##_##bytes##_##format, op, bytes, format, false)                       \
  DEFINE_KERNEL(dense_##op##_##bytes##_##format, op, bytes, format, true)

EACH_BASIC_KERNEL(DEFINE_KERNELS)

#define OP_KERNEL(name, width)                                                                     \
  KERNEL(name##_##width, (width) == 32 ? 2 : 1) {                                                  \
    run_##name##_##width(&job, data, THREAD_UNITS);                                                \
  }
EACH_OP_KERNEL
#undef OP_KERNEL
