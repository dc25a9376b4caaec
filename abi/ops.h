// The op table: what each op takes and writes, whatever the generator.
#ifndef DLRAND_OPS_H
#define DLRAND_OPS_H

#include "tensor.h"

enum { DLRAND_MAX_PARAMS = 4 };

typedef enum dlrand_param_class {
  DLRAND_REAL_PARAM,    // Any numeric scalar, or a float tensor.
  DLRAND_INTEGER_PARAM, // An integer scalar or tensor.
  DLRAND_STRING_PARAM,
} dlrand_param_class;

typedef struct dlrand_param_info {
  const char *name;
  dlrand_param_class accepts;
  const char *usual; // The default that front ends offer, or NULL. A request states every value.
} dlrand_param_info;

typedef struct dlrand_op_info {
  const char *name;
  uint32_t op;
  uint32_t types; // The set of output types.
  dlrand_type usual_type;
  uint32_t flags;   // The request flags that apply.
  bool writes_keys; // Then the output has one event axis, of key words.
  uint32_t param_count;
  dlrand_param_info params[DLRAND_MAX_PARAMS];
} dlrand_op_info;

// NULL for an unknown op. Known codes count up from 1 with no gaps.
static inline const dlrand_op_info *dlrand_describe_op(uint32_t op) {
  // clang-format off
  static const dlrand_op_info ops[] = {
    {"key", DLRAND_OP_KEY, DLRAND_KEY_TYPES, DLRAND_UINT64, 0, true,
     1, {{"seed", DLRAND_INTEGER_PARAM, NULL}}},
    {"split", DLRAND_OP_SPLIT, DLRAND_KEY_TYPES, DLRAND_UINT64, 0, true,
     0, {{NULL, DLRAND_REAL_PARAM, NULL}}},
    {"fold_in", DLRAND_OP_FOLD_IN, DLRAND_KEY_TYPES, DLRAND_UINT64, 0, true,
     1, {{"data", DLRAND_INTEGER_PARAM, NULL}}},
    {"fold_in_string", DLRAND_OP_FOLD_IN_STRING, DLRAND_KEY_TYPES, DLRAND_UINT64, 0, true,
     1, {{"text", DLRAND_STRING_PARAM, NULL}}},
    {"bits", DLRAND_OP_BITS, DLRAND_INTEGER_TYPES, DLRAND_UINT32, 0, false,
     0, {{NULL, DLRAND_REAL_PARAM, NULL}}},
    {"uniform", DLRAND_OP_UNIFORM, DLRAND_FLOAT_TYPES, DLRAND_FLOAT32, 0, false,
     2, {{"low", DLRAND_REAL_PARAM, "0"}, {"high", DLRAND_REAL_PARAM, "1"}}},
    {"normal", DLRAND_OP_NORMAL, DLRAND_FLOAT_TYPES, DLRAND_FLOAT32, 0, false,
     2, {{"mean", DLRAND_REAL_PARAM, "0"}, {"std", DLRAND_REAL_PARAM, "1"}}},
    {"randint", DLRAND_OP_RANDINT, DLRAND_INTEGER_TYPES, DLRAND_INT32, DLRAND_INCLUSIVE_HIGH, false,
     2, {{"low", DLRAND_INTEGER_PARAM, "0"}, {"high", DLRAND_INTEGER_PARAM, NULL}}},
    {"bernoulli", DLRAND_OP_BERNOULLI, DLRAND_ALL_TYPES, DLRAND_BOOL, 0, false,
     1, {{"p", DLRAND_REAL_PARAM, "0.5"}}},
  };
  // clang-format on
  return op >= 1 && op <= sizeof ops / sizeof ops[0] ? &ops[op - 1] : NULL;
}

// Whether the op exists and can write that dtype.
static inline bool dlrand_op_writes(uint32_t op, DLDataType dtype) {
  const dlrand_op_info *info = dlrand_describe_op(op);
  return info && dlrand_type_in(dlrand_type_of(dtype), info->types);
}

static inline int dlrand_event_rank(const dlrand_op_info *op) {
  return op->writes_keys ? 1 : 0;
}

// The number of batch and run axes of a valid request.
static inline int dlrand_sample_rank(const dlrand_request *request) {
  return request->out->ndim - dlrand_event_rank(dlrand_describe_op(request->op));
}

// How far one step along a batch or run axis moves the logical index.
static inline int64_t dlrand_index_stride(const dlrand_request *request, int axis) {
  const int64_t *shape = request->out->shape;
  if (axis < request->batch_rank || shape[axis] == 1) return 0;
  if (request->index_strides) return request->index_strides[axis - request->batch_rank];
  return (int64_t)dlrand_product(shape + axis + 1, dlrand_sample_rank(request) - axis - 1);
}

// How many bytes one step along a batch or run axis moves in the key batch.
static inline int64_t dlrand_key_byte_stride(const dlrand_request *request, int axis) {
  if (!request->key_batch || axis >= request->batch_rank) return 0;
  return dlrand_byte_stride(request->key_batch, axis);
}

// Likewise in a parameter.
static inline int64_t dlrand_param_byte_stride(const dlrand_request *request, uint32_t param,
                                               int axis) {
  if (request->params[param].kind != DLRAND_PARAM_TENSOR) return 0;
  const DLTensor *tensor = request->params[param].value.tensor;
  return dlrand_byte_stride(tensor, axis - (dlrand_sample_rank(request) - tensor->ndim));
}

#endif
