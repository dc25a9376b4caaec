// The bodies of the op kernels. Each does the units from `number` up to `end`, `step` apart. The
// including file defines GLOBAL and DEVICE_FN, and VECTOR_BLOCKS as 0.
#ifndef DLRAND_DEVICE_KERNELS_OP_KERNELS_H
#define DLRAND_DEVICE_KERNELS_OP_KERNELS_H

#include "laws.h"
#include "places.h"
#include "samplers.h"

#include <dlrand/kernel/attempts.h>
#include <dlrand/kernel/threefry.h>

// For loops whose body is large. Each copy would add to the build time and the plugin's size.
#if defined(__CUDA_ARCH__) || defined(DLRAND_OPENCL)
#define KEEP_ROLLED _Pragma("unroll 1")
#else
#define KEEP_ROLLED
#endif

#define DEFINE_RUN(name, unit_function)                                                            \
  DEVICE_FN void name(const launch *job, buffers data, dlrand_u64 number, dlrand_u64 end,          \
                      dlrand_u64 step) {                                                           \
    for (; number < end; number += step) unit_function(job, data, find_row(job, number));          \
  }

DEVICE_FN dlrand_output launch_output(const launch *job) {
  const dlrand_output out = {(dlrand_format)job->format, job->most};
  return out;
}

// A sample's component, or with 0 the value of one that has no others.
DEVICE_FN void store_component(const launch *job, buffers data, launch_place row,
                               dlrand_i64 component, dlrand_u64 bits) {
  store_bits(data.out + row.out + component * job->out_word_step, (int)job->out_word_bytes, bits);
}

// Two 64-bit words.
DEVICE_FN GLOBAL dlrand_u64 *table_entry(const launch *job, buffers data, launch_place row,
                                         dlrand_i64 number) {
  GLOBAL char *first = data.scratch + job->rows.scratch_start;
  first += (0 - (size_t)first) % TABLE_ENTRY_BYTES;
  return (GLOBAL dlrand_u64 *)(first +
                               (row.table * job->rows.table_entries + number) * TABLE_ENTRY_BYTES);
}

#include "threefry.h"

#define DR_BITS 32
#include "width/all.h"
#undef DR_BITS
#ifndef DLRAND_NO_F64
#define DR_BITS 64
#include "width/all.h"
#undef DR_BITS
#include "weighted.h"
#endif
#include "pick.h"

#endif
