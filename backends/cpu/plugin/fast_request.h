// Recognising the commonest requests in a few instructions. A *fast* request has a philox key by
// value, scalar parameters, no batch or index map, and an output that is one run in memory order.
#pragma once

#include "engine/plan.h"

#include <dlrand/philox.h>

// So small that no product or offset can overflow.
enum { FAST_RANK = 8, FAST_LIMIT = 1 << 28 };

DLRAND_FN bool has_default_fields(const dlrand_request *request) {
  static const dlrand_key form = DLRAND_PHILOX_ZERO_KEY;
  const uint64_t *words = request->key.words.u64;
  return memcmp(&request->key, &form, offsetof(dlrand_key, words)) == 0 &&
         !(words[2] | words[3] | words[4] | words[5] | request->flags | request->reserved |
           (uint32_t)request->batch_rank | (uintptr_t)request->key_batch | request->index_origin |
           (uintptr_t)request->index_strides | request->run_length | (uintptr_t)request->state);
}

DLRAND_FN bool has_scalar_params(const dlrand_request *request, const dlrand_op_info *op) {
  if (request->param_count != op->param_count || (op->param_count && !request->params))
    return false;
  for (uint32_t i = 0; i < op->param_count; i++) {
    const dlrand_kind_info *kind = dlrand_param_kind(op, i);
    const dlrand_param *param = &request->params[i];
    const uint32_t last =
        kind->accepts == DLRAND_REAL_PARAM ? DLRAND_PARAM_DOUBLE : DLRAND_PARAM_UINT64;
    if (param->kind < DLRAND_PARAM_INT64 || param->kind > last || param->length ||
        kind->accepts == DLRAND_STRING_PARAM || !(kind->forms & DLRAND_AS_SCALAR))
      return false;
  }
  return true;
}

// How many samples the first `rank` axes have, if they lie `step` elements apart; otherwise 0.
DLRAND_FN int64_t count_contiguous_samples(const DLTensor *out, int rank, int64_t step) {
  int64_t count = 1;
  for (int axis = rank - 1; axis >= 0; axis--) {
    const int64_t extent = out->shape[axis];
    if ((uint64_t)extent - 1 >= FAST_LIMIT) return 0;
    if (out->strides && extent > 1 && out->strides[axis] != count * step) return 0;
    count *= extent;
    if (count > FAST_LIMIT) return 0;
  }
  return count;
}

// The elements from one key to the next, or 0 unless each key's words are adjacent.
DLRAND_FN int64_t key_step(const DLTensor *out) {
  const int64_t words = out->dtype.bits == 64 ? 2 : 4;
  const int last = out->ndim - 1;
  if (last < 0 || out->shape[last] != words || (out->strides && out->strides[last] != 1)) return 0;
  const int64_t step = out->strides && last ? out->strides[last - 1] : words;
  return step >= words && step <= FAST_LIMIT ? step : 0;
}

DLRAND_FN bool is_fast_as(uint32_t code, const dlrand_request *request, contiguous_run *run) {
  const dlrand_op_info *op = dlrand_describe_op(code);
  const DLTensor *out = request->out;
  if (!op || op->family == DLRAND_FAMILY_ROW_OP || !has_scalar_params(request, op) || !out ||
      !out->data || out->device.device_type != kDLCPU || out->byte_offset > FAST_LIMIT ||
      (uint32_t)out->ndim > FAST_RANK || (out->ndim && !out->shape))
    return false;
  if (!dlrand_type_in(dlrand_type_of(out->dtype), op->types)) return false;
  const int64_t step = op->writes_keys ? key_step(out) : 1;
  run->out = dlrand_first_element(out);
  run->count = step ? count_contiguous_samples(out, out->ndim - op->event_rank, step) : 0;
  run->pitch = step * dlrand_element_bytes(out);
  return op->writes_keys && op->op != DLRAND_OP_SPLIT ? run->count == 1 : run->count > 0;
}

// It takes any request, and accepts only some that the validator would: all that is then left to
// check is dlrand_check_philox_params. Refusing is the validator's job.
DLRAND_FN bool is_fast_request(const dlrand_request *request, contiguous_run *run) {
  if (!request || request->size != sizeof *request || !has_default_fields(request)) return false;
  // With a constant, the op table is read as this is compiled.
  if (request->op == DLRAND_OP_UNIFORM) return is_fast_as(DLRAND_OP_UNIFORM, request, run);
  if (request->op == DLRAND_OP_NORMAL) return is_fast_as(DLRAND_OP_NORMAL, request, run);
  if (request->op == DLRAND_OP_FOLD_IN) return is_fast_as(DLRAND_OP_FOLD_IN, request, run);
  return is_fast_as(request->op, request, run);
}

// Whether a fast request's values are so clearly allowed that they need no check either. The ABI
// fixes the order of the codes, and comparing them takes fewer instructions than naming each op.
DLRAND_FN bool is_trivially_valid(const dlrand_request *request) {
  if (request->op <= DLRAND_OP_BITS) return true;
  if (request->op > DLRAND_OP_NORMAL)
    return request->op == DLRAND_OP_BERNOULLI && dlrand_scalar_real(request->params) >= 0 &&
           dlrand_scalar_real(request->params) <= 1;
  const double most = 16384; // Twice this is finite in every float dtype.
  const double first = dlrand_scalar_real(&request->params[0]),
               second = dlrand_scalar_real(&request->params[1]);
  return fabs(first) <= most && second <= most &&
         second >= (request->op == DLRAND_OP_UNIFORM ? first : 0);
}
