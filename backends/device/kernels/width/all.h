// Included by op_kernels.h once for each width, so nothing in this folder has an include guard.

DEVICE_FN DR_REAL DR_OWN(decode_real)(launch_param param, dlrand_u64 bits) {
  return DR_EITHER(param_f32(param, bits), dlrand_as_f64(param_f64_bits(param, bits)));
}

DEVICE_FN DR_REAL DR_OWN(load_real)(const launch *job, buffers data, launch_place row,
                                    dlrand_i64 column, int which, dlrand_kind kind) {
  if (kind == DLRAND_KIND_NONE) return 0;
  const dlrand_u64 bits = load_param(job, data, row, column, which);
  if (kind != DLRAND_KIND_TRIALS) return DR_OWN(decode_real)(job->params[which], bits);
  const dlrand_integer count = param_integer(job->params[which], bits);
  return count.negative ? -1 : (DR_REAL)count.bits;
}

// An entry of a row or a matrix, `offset` bytes from its first.
DEVICE_FN DR_REAL DR_OWN(load_entry)(const launch *job, buffers data, launch_place row, int which,
                                     dlrand_i64 offset) {
  return DR_OWN(decode_real)(
      job->params[which],
      load_bits(data.params[which] + row.params[which] + offset, job->params[which].bytes));
}

DEVICE_FN dlrand_u64 DR_OWN(real_bits)(const launch *job, DR_REAL value) {
  (void)job;
  return DR_EITHER(dlrand_narrow(value, (dlrand_format)job->format), dlrand_bits64(value));
}

#include "elements.h"
#include "events.h"
#include "search.h"
#include "threefry.h"
