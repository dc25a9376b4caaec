// Recognising the commonest requests in a few instructions. A *fast* request has a philox key by
// value, scalar parameters, no batch or index map, and an output that is one run in memory order.
#pragma once

#include "engine/plan.h"

#include <dlrand/philox.h>

// So small that no product or offset can overflow.
enum { FAST_RANK = 8, FAST_LIMIT = 1 << 28 };

static const dlrand_key philox_form = DLRAND_PHILOX_ZERO_KEY;

// A key of that form with nothing past its first 128 bits, and no flags or state.
DLRAND_FN bool has_plain_fields(const dlrand_request *request, const dlrand_key *form) {
  const uint64_t *words = request->key.words.u64;
  return memcmp(&request->key, form, offsetof(dlrand_key, words)) == 0 &&
         !(words[2] | words[3] | words[4] | words[5] | request->flags | request->reserved |
           (uintptr_t)request->state);
}

DLRAND_FN bool has_default_fields(const dlrand_request *request, const dlrand_key *form) {
  return !((uint32_t)request->batch_rank | (uintptr_t)request->key_batch | request->index_origin |
           (uintptr_t)request->index_strides | request->run_length) &&
         has_plain_fields(request, form);
}

DLRAND_FN bool has_all_params(const dlrand_request *request, const dlrand_op_info *op) {
  return request->param_count == op->param_count && (!op->param_count || request->params);
}

DLRAND_FN bool is_scalar_param(const dlrand_request *request, const dlrand_op_info *op,
                               uint32_t i) {
  const dlrand_kind_info *kind = dlrand_param_kind(op, i);
  const dlrand_param *param = &request->params[i];
  const uint32_t last =
      kind->accepts == DLRAND_REAL_PARAM ? DLRAND_PARAM_DOUBLE : DLRAND_PARAM_UINT64;
  return param->kind >= DLRAND_PARAM_INT64 && param->kind <= last && !param->length &&
         kind->accepts != DLRAND_STRING_PARAM && kind->forms & DLRAND_AS_SCALAR;
}

DLRAND_FN bool has_scalar_params(const dlrand_request *request, const dlrand_op_info *op) {
  if (!has_all_params(request, op)) return false;
  for (uint32_t i = 0; i < op->param_count; i++)
    if (!is_scalar_param(request, op, i)) return false;
  return true;
}

// Whether it is in host memory, and its shape can be read.
DLRAND_FN bool is_plain_tensor(const DLTensor *tensor) {
  return tensor && tensor->data && tensor->device.device_type == kDLCPU &&
         tensor->byte_offset <= FAST_LIMIT && (uint32_t)tensor->ndim <= FAST_RANK &&
         (!tensor->ndim || tensor->shape);
}

DLRAND_FN bool writes_dtype(const dlrand_op_info *op, DLDataType dtype) {
  const DLDataType commonest = dlrand_dtype(op->default_type);
  return memcmp(&dtype, &commonest, sizeof dtype) == 0 ||
         dlrand_type_in(dlrand_type_of(dtype), op->types);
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
  if (!op || op->family == DLRAND_FAMILY_ROW_OP || !has_scalar_params(request, op) ||
      !is_plain_tensor(out))
    return false;
  if (!writes_dtype(op, out->dtype)) return false;
  const int64_t step = op->writes_keys ? key_step(out) : 1;
  run->out = dlrand_first_element(out);
  run->count = step ? count_contiguous_samples(out, out->ndim - op->event_rank, step) : 0;
  run->pitch = step * dlrand_element_bytes(out);
  return op->writes_keys && op->op != DLRAND_OP_SPLIT ? run->count == 1 : run->count > 0;
}

// It takes any request, and accepts only some that the validator would: all that is then left to
// check is dlrand_check_philox_params. Refusing is the validator's job.
DLRAND_FN bool is_fast_request(const dlrand_request *request, contiguous_run *run) {
  if (!request || request->size != sizeof *request || !has_default_fields(request, &philox_form))
    return false;
  // With a constant, the op table is read as this is compiled.
  if (request->op == DLRAND_OP_UNIFORM) return is_fast_as(DLRAND_OP_UNIFORM, request, run);
  if (request->op == DLRAND_OP_NORMAL) return is_fast_as(DLRAND_OP_NORMAL, request, run);
  if (request->op == DLRAND_OP_FOLD_IN) return is_fast_as(DLRAND_OP_FOLD_IN, request, run);
  if (request->op == DLRAND_OP_RANDINT) return is_fast_as(DLRAND_OP_RANDINT, request, run);
  return is_fast_as(request->op, request, run);
}

// A tensor's values are not the validator's affair, so it counts as one that is `allowed`.
DLRAND_FN double value_or(const dlrand_param *param, bool may_be_tensor, double allowed) {
  return may_be_tensor && param->kind == DLRAND_PARAM_TENSOR ? allowed : dlrand_scalar_real(param);
}

// Whether a fast or small request's values are so clearly allowed that they need no check either.
// The ABI fixes the order of the codes, and comparing them takes fewer instructions than naming
// each op.
DLRAND_FN bool is_trivially_valid(const dlrand_request *request, bool is_small) {
  if (request->op <= DLRAND_OP_BITS) return true;
  if (request->op > DLRAND_OP_NORMAL)
    return request->op == DLRAND_OP_BERNOULLI && value_or(request->params, is_small, 0) >= 0 &&
           value_or(request->params, is_small, 0) <= 1;
  const double most = 16384; // Twice this is finite in every float dtype.
  const double first = value_or(&request->params[0], is_small, -most),
               second = value_or(&request->params[1], is_small, most);
  return fabs(first) <= most && second <= most &&
         second >= (request->op == DLRAND_OP_UNIFORM ? first : 0);
}
