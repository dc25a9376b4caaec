// One kernel a program. The host defines OP, BYTES, FORMAT, DENSE and VECTOR_BLOCKS.

#ifdef SPOIL_SQRT // Stands in for a device whose sqrt is as far off as OpenCL allows.
#define DLRAND_SQRT_ESTIMATE(x) as_float(as_uint(sqrt(x)) + as_uint(x) % 7 - 3)
#endif

#include <dlrand/kernel/philox.h>

#define GLOBAL __global
#define DEVICE_FN DLRAND_FN

#if VECTOR_BLOCKS
#include "vector_blocks.cl"
#endif

#include "../device/units.h"

// A GPU's work-items take neighbouring units. A CPU's each take a stretch of their own.
__kernel void fill(const launch job, __global char *out, __global const char *keys,
                   __global const char *first, __global const char *second, const ulong stretch) {
  const flavour kind = {(kernel_op)OP, BYTES, (dlrand_format)FORMAT, DENSE, VECTOR_BLOCKS};
  const buffers data = {out, keys, {first, second}};
  const ulong item = get_global_id(0);
  run_units(kind, &job, data, stretch ? item * stretch : item,
            stretch ? min(job.units, (item + 1) * stretch) : job.units,
            stretch ? 1 : get_global_size(0));
}
