// Recognising the fast requests of nx: uniforms or normals in float32, a split or a fold_in.
#pragma once

#include "fast_request.h"

#include <dlrand/generator_keys.h>

DLRAND_FN bool is_fast_nx_as(uint32_t code, const dlrand_request *request, contiguous_run *run) {
  const dlrand_op_info *op = dlrand_describe_op(code);
  const DLTensor *out = request->out;
  if (!has_scalar_params(request, op) || !is_plain_tensor(out)) return false;
  const DLDataType dtype = dlrand_dtype(op->writes_keys ? DLRAND_UINT32 : DLRAND_FLOAT32);
  if (memcmp(&out->dtype, &dtype, sizeof dtype) != 0) return false;
  const int64_t words = count_contiguous_samples(out, out->ndim, 1);
  if (op->writes_keys && (!out->ndim || out->shape[out->ndim - 1] != 2)) return false;
  *run =
      (contiguous_run){dlrand_first_element(out), words >> op->writes_keys, 4 << op->writes_keys};
  if (code == DLRAND_OP_FOLD_IN) return run->count == 1;
  return words && is_trivially_valid(request, false);
}

// It takes any request, and accepts only some that the validator would, with nothing left to check.
DLRAND_FN bool is_fast_nx_request(const dlrand_request *request, contiguous_run *run) {
  static const dlrand_key form = DLRAND_NX_ZERO_KEY;
  if (!request || request->size != sizeof *request || !has_default_fields(request, &form) ||
      request->key.words.u64[1])
    return false;
  switch (request->op) {
    case DLRAND_OP_SPLIT: return is_fast_nx_as(DLRAND_OP_SPLIT, request, run);
    case DLRAND_OP_FOLD_IN: return is_fast_nx_as(DLRAND_OP_FOLD_IN, request, run);
    case DLRAND_OP_UNIFORM: return is_fast_nx_as(DLRAND_OP_UNIFORM, request, run);
    case DLRAND_OP_NORMAL: return is_fast_nx_as(DLRAND_OP_NORMAL, request, run);
  }
  return false;
}
