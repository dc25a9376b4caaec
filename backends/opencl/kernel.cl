// One kernel a program. The host defines VECTOR_BLOCKS, and either RUN as a op kernel's
// function, or OP, BYTES, FORMAT and DENSE.

#ifdef SPOIL_SQRT // Stands in for a device whose sqrt is as far off as OpenCL allows.
#define DLRAND_SQRT_ESTIMATE(x) as_float(as_uint(sqrt(x)) + as_uint(x) % 7 - 3)
#endif

#include <dlrand/kernel/philox.h>

#define GLOBAL __global
#define DEVICE_FN DLRAND_FN

#if VECTOR_BLOCKS
#include "vector_blocks.cl"
#endif

// Both sets of bodies need these, and a header is put only in the place of its first #include.
#include "device/kernels/laws.h"
#include "device/kernels/places.h"
#include "device/kernels/samplers.h"

#ifdef RUN
#include "device/kernels/op_kernels.h"
#else
#include "device/kernels/basic_kernels.h"
#define RUN run_basic
DEVICE_FN void run_basic(const launch *job, buffers data, ulong number, ulong end, ulong step) {
  const kernel_variant variant = {(basic_op)OP, BYTES, (dlrand_format)FORMAT, DENSE, VECTOR_BLOCKS};
  run_units(variant, job, data, number, end, step);
}
#endif

// A buffer must be an argument of its own.
#define EACH_SLOT(type) type slot0, type slot1, type slot2, type slot3, type slot4
typedef char has_each_slot[LAUNCH_SLOTS == 5 ? 1 : -1];

// A GPU's work-items take neighbouring units. A CPU's each take a stretch of their own.
__kernel void fill(const launch job, __global char *out, __global const char *keys,
                   EACH_SLOT(__global const char *), __global char *scratch, const ulong stretch) {
  const buffers data = {out, keys, {EACH_SLOT()}, scratch};
  const ulong item = get_global_id(0);
  RUN(&job, data, stretch ? item * stretch : item,
      stretch ? min(job.units, (item + 1) * stretch) : job.units, stretch ? 1 : get_global_size(0));
}
