// Recognising a small shard, key batch or call with tensor parameters. As with a fast request, only
// some that the validator would accept are accepted, and refusing is left to it.
#pragma once

#include "engine/small.h"
#include "fast_request.h"

// Tensors that only interleave with the output are left to the validator.
DLRAND_FN bool is_apart(const small_request *small, const char *first, int64_t bytes) {
  const uintptr_t distance = (uintptr_t)first - (uintptr_t)small->out;
  return distance + (uintptr_t)bytes - 1 >=
         (uintptr_t)(small->count * small->value_bytes + bytes - 1);
}

DLRAND_FN bool read_small_keys(const dlrand_request *request, small_request *small) {
  const DLTensor *keys = request->key_batch, *out = request->out;
  const int rank = request->batch_rank;
  small->keys = (const char *)&request->key.words;
  small->key_count = 1;
  if (!keys) return !rank;
  if (!is_plain_tensor(keys) || rank < 0 || rank > out->ndim || keys->ndim != rank + 1 ||
      keys->dtype.code != kDLUInt || keys->dtype.lanes != 1 ||
      (keys->dtype.bits != 32 && keys->dtype.bits != 64))
    return false;
  int64_t words = keys->dtype.bits == 64 ? 2 : 4;
  if (keys->shape[rank] != words || (keys->strides && keys->strides[rank] != 1)) return false;
  for (int axis = rank - 1; axis >= 0; axis--) {
    const int64_t extent = out->shape[axis];
    if (keys->shape[axis] != extent ||
        (keys->strides && extent > 1 && keys->strides[axis] != words))
      return false;
    words *= extent;
    small->key_count *= extent;
  }
  small->keys = dlrand_first_element(keys);
  return is_apart(small, small->keys, small->key_count * (int64_t)sizeof(block_address));
}

DLRAND_FN bool read_small_rows(const dlrand_request *request, small_request *small) {
  const uint64_t limit = DLRAND_INDEX_LIMIT / SMALL_VALUES; // So that no sum reaches the limit.
  const int64_t *shape = request->out->shape, *strides = request->index_strides;
  int64_t rows = 1, length = 1;
  small->starts[0] = request->index_origin;
  if (request->index_origin >= limit) return false;
  for (int axis = request->out->ndim - 1; axis >= request->batch_rank; axis--) {
    const int64_t stride = strides ? strides[axis - request->batch_rank] : length;
    if (rows == 1 && stride == length) {
      length *= shape[axis];
      continue;
    }
    if ((uint64_t)stride >= limit) return false;
    const int64_t end = rows * shape[axis];
    for (int64_t row = rows; row < end; row++)
      small->starts[row] = small->starts[row - rows] + (uint64_t)stride;
    rows = end;
  }
  small->rows = rows;
  small->length = length;
  return !request->run_length ||
         (request->run_length <= DLRAND_INDEX_LIMIT &&
          request->run_length >= small->starts[rows - 1] + (uint64_t)length);
}

// The axes along which the values differ must be neighbours.
DLRAND_FN bool read_small_tensor(const DLTensor *tensor, const DLTensor *out,
                                 const small_request *small, small_tensor *read) {
  if (!is_plain_tensor(tensor) || tensor->ndim > out->ndim || tensor->dtype.code != kDLFloat ||
      tensor->dtype.lanes != 1 || (tensor->dtype.bits != 32 && tensor->dtype.bits != 64))
    return false;
  int64_t count = 1, repeat = 1, elements = 1;
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    const int64_t extent = tensor->shape[axis], whole = out->shape[axis + out->ndim - tensor->ndim];
    const int64_t stride = tensor->strides ? tensor->strides[axis] : count;
    if (extent != 1 && extent != whole) return false;
    if (extent > 1 && stride) {
      if (count == 1) repeat = elements;
      if (stride != count || count * repeat != elements) return false;
      count *= extent;
    }
    elements *= whole;
  }
  *read = (small_tensor){dlrand_first_element(tensor), count, count > 1 ? repeat : small->count,
                         tensor->dtype.bits == 64};
  return is_apart(small, read->first, count * dlrand_element_bytes(tensor));
}

DLRAND_FN bool read_small_param(const dlrand_op_info *op, const dlrand_request *request, uint32_t i,
                                small_request *small) {
  small->params[i].first = NULL;
  if (i >= op->param_count || is_scalar_param(request, op, i)) return true;
  const dlrand_param *param = &request->params[i];
  return op->op != DLRAND_OP_RANDINT && param->kind == DLRAND_PARAM_TENSOR && !param->length &&
         read_small_tensor(param->value.tensor, request->out, small, &small->params[i]);
}

DLRAND_FN bool is_small_as(uint32_t code, const dlrand_request *request, small_request *small) {
  const dlrand_op_info *op = dlrand_describe_op(code);
  const DLTensor *out = request->out;
  if (!has_all_params(request, op) || !is_plain_tensor(out) || !writes_dtype(op, out->dtype))
    return false;
  small->out = dlrand_first_element(out);
  small->count = count_contiguous_samples(out, out->ndim, 1);
  small->value_bytes = dlrand_element_bytes(out);
  if (!small->count || small->count > SMALL_VALUES) return false;
  if (!read_small_param(op, request, 0, small) || !read_small_param(op, request, 1, small))
    return false;
  return read_small_keys(request, small) && read_small_rows(request, small);
}

// It takes any request. All that is then left to check is dlrand_check_philox_params.
DLRAND_FN bool is_small_request(const dlrand_request *request, small_request *small) {
  if (!request || request->size != sizeof *request || !has_plain_fields(request, &philox_form))
    return false;
  switch (request->op) {
    case DLRAND_OP_UNIFORM: return is_small_as(DLRAND_OP_UNIFORM, request, small);
    case DLRAND_OP_NORMAL: return is_small_as(DLRAND_OP_NORMAL, request, small);
    case DLRAND_OP_BITS:
    case DLRAND_OP_RANDINT:
    case DLRAND_OP_BERNOULLI: return is_small_as(request->op, request, small);
    default: return false;
  }
}
