// What each op takes and writes, whatever the generator, and how its axes step through a request.
#ifndef DLRAND_OPS_H
#define DLRAND_OPS_H

#include "tensor.h"

#include <dlrand/kernel/op_table.h>

enum { DLRAND_MAX_PARAMS = 4 };

typedef enum dlrand_param_class {
  DLRAND_REAL_PARAM,    // Any numeric scalar, or a float tensor.
  DLRAND_INTEGER_PARAM, // An integer scalar or tensor.
  DLRAND_STRING_PARAM,
} dlrand_param_class;

// Sets of the forms that a parameter may be given in.
enum { DLRAND_AS_SCALAR = 1, DLRAND_AS_TENSOR = 2, DLRAND_AS_EITHER = 3, DLRAND_AS_NONE = 4 };

typedef struct dlrand_kind_info {
  dlrand_param_class accepts;
  uint32_t forms;
  int event_rank;      // The trailing axes of a tensor that are not broadcast.
  const char *allowed; // Its values, for a message; NULL if its op says.
} dlrand_kind_info;

static inline const dlrand_kind_info *dlrand_describe_kind(dlrand_kind kind) {
  // clang-format off
  static const dlrand_kind_info kinds[DLRAND_KIND_COUNT] = {
    /* NONE */          {DLRAND_REAL_PARAM, 0, 0, NULL},
    /* NUMBER */        {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, NULL},
    /* INTEGER */       {DLRAND_INTEGER_PARAM, DLRAND_AS_EITHER, 0, NULL},
    /* STRING */        {DLRAND_STRING_PARAM, DLRAND_AS_SCALAR, 0, NULL},
    /* LOCATION */      {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "finite in the output's dtype"},
    /* SCALE */         {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "at least 0, and finite in the output's dtype"},
    /* SHAPE */         {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "from 2^-60 to 2^60"},
    /* LOWER_BOUND */   {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "at most the largest finite value of the output's dtype"},
    /* UPPER_BOUND */   {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "at least low, with a finite value of the output's dtype from low to high"},
    /* CENTER */        {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "within 2^100 of 0 (2^960 for float64)"},
    /* SPREAD */        {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "above 0 and at most 2^100 (2^960 for float64)"},
    /* PROBABILITY */   {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "from 0 to 1"},
    /* SUCCESS_RATE */  {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "from 2^-46 to 1"},
    /* RATE */          {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "from 0 to 2^50, and fit the output's dtype"},
    /* TRIALS */        {DLRAND_INTEGER_PARAM, DLRAND_AS_EITHER, 0, "from 0 to 2^50, and fit the output's dtype"},
    /* TEMPERATURE */   {DLRAND_REAL_PARAM, DLRAND_AS_EITHER, 0, "at least 0, and finite"},
    /* POPULATION */    {DLRAND_INTEGER_PARAM, DLRAND_AS_EITHER, 0, NULL},
    /* SETTING */       {DLRAND_INTEGER_PARAM, DLRAND_AS_SCALAR, 0, NULL},
    /* INPUT */         {DLRAND_REAL_PARAM, DLRAND_AS_TENSOR, 0, NULL},
    /* FLOAT32_INPUT */ {DLRAND_REAL_PARAM, DLRAND_AS_TENSOR, 0, NULL},
    /* ROW */           {DLRAND_REAL_PARAM, DLRAND_AS_TENSOR, 1, NULL},
    /* OPTIONAL_ROW */  {DLRAND_REAL_PARAM, DLRAND_AS_TENSOR | DLRAND_AS_NONE, 1, NULL},
    /* MATRIX */        {DLRAND_REAL_PARAM, DLRAND_AS_TENSOR, 2, NULL},
  };
  // clang-format on
  return &kinds[kind];
}

typedef struct dlrand_param_info {
  const char *name;
  dlrand_kind kind;
  const char *usual; // The default that front ends offer, or NULL. A request states every value.
} dlrand_param_info;

// As in kernel/op_table.h.
typedef enum dlrand_family {
  DLRAND_FAMILY_OWN,
  DLRAND_FAMILY_REAL, // With ROUNDING.
  DLRAND_FAMILY_COUNT,
  DLRAND_FAMILY_ROWS,
} dlrand_family;

typedef struct dlrand_op_info {
  const char *name;
  uint32_t op;
  dlrand_family family;
  uint32_t types; // The set of output types.
  dlrand_type usual_type;
  uint32_t flags;   // The request flags that apply.
  bool writes_keys; // Then the output's event axis has key words.
  int event_rank;
  uint32_t param_count;
  dlrand_param_info params[DLRAND_MAX_PARAMS];
} dlrand_op_info;

// clang-format off
#define DLRAND_PARAM_ROW(name, kind, usual) {#name, DLRAND_KIND_##kind, usual}
#define DLRAND_PARAM_GIVEN(name, kind, usual) (DLRAND_KIND_##kind != DLRAND_KIND_NONE ? 1U : 0U)
#define DLRAND_PARAM_ROWS(a, b, c, d) \
  DLRAND_PARAM_GIVEN a + DLRAND_PARAM_GIVEN b + DLRAND_PARAM_GIVEN c + DLRAND_PARAM_GIVEN d, \
  {DLRAND_PARAM_ROW a, DLRAND_PARAM_ROW b, DLRAND_PARAM_ROW c, DLRAND_PARAM_ROW d}
#define DLRAND_OP_ROW(name, op, family, types, usual, params, events) \
  {name, op, family, types, usual, (op) == DLRAND_OP_RANDINT ? (uint32_t)DLRAND_INCLUSIVE_HIGH : (op) == DLRAND_OP_SHUFFLE ? (uint32_t)DLRAND_INDEPENDENT : 0U, \
   (op) < DLRAND_OP_BITS, (op) < DLRAND_OP_BITS ? 1 : (events), DLRAND_PARAM_ROWS params},
#define DLRAND_OWN_ROW(name, code, types, usual, params, sampler) DLRAND_OP_ROW(#name, DLRAND_OP_##code, DLRAND_FAMILY_OWN, DLRAND_##types##_TYPES, DLRAND_##usual, params, 0)
#define DLRAND_REAL_ROW(name, code, types, usual, params, sampler) DLRAND_OP_ROW(#name, DLRAND_OP_##code, DLRAND_FAMILY_REAL, DLRAND_##types##_TYPES, DLRAND_##usual, params, 0)
#define DLRAND_COUNT_ROW(name, code, types, usual, params, sampler) DLRAND_OP_ROW(#name, DLRAND_OP_##code, DLRAND_FAMILY_COUNT, DLRAND_##types##_TYPES, DLRAND_##usual, params, 0)
#define DLRAND_ROWS_ROW(name, code, types, usual, params, events) DLRAND_OP_ROW(#name, DLRAND_OP_##code, DLRAND_FAMILY_ROWS, DLRAND_##types##_TYPES, DLRAND_##usual, params, events)
// clang-format on

// NULL for an unknown op. Known codes count up from 1 with no gaps.
static inline const dlrand_op_info *dlrand_describe_op(uint32_t op) {
  static const dlrand_op_info ops[] = {
    DLRAND_EACH_OP(DLRAND_OWN_ROW, DLRAND_REAL_ROW, DLRAND_REAL_ROW, DLRAND_COUNT_ROW,
                   DLRAND_ROWS_ROW)
  };
  return op >= 1 && op <= sizeof ops / sizeof ops[0] ? &ops[op - 1] : NULL;
}

static inline const dlrand_kind_info *dlrand_param_kind(const dlrand_op_info *op, uint32_t param) {
  return dlrand_describe_kind(op->params[param].kind);
}

// Whether the op exists and can write that dtype.
static inline bool dlrand_op_writes(uint32_t op, DLDataType dtype) {
  const dlrand_op_info *info = dlrand_describe_op(op);
  return info && dlrand_type_in(dlrand_type_of(dtype), info->types);
}

// The number of batch and run axes of a valid request.
static inline int dlrand_sample_rank(const dlrand_request *request) {
  return request->out->ndim - dlrand_describe_op(request->op)->event_rank;
}

// NULL unless the parameter is a tensor.
static inline const DLTensor *dlrand_param_tensor(const dlrand_request *request, uint32_t param) {
  if (param >= request->param_count || request->params[param].kind != DLRAND_PARAM_TENSOR)
    return NULL;
  return request->params[param].value.tensor;
}

// The first parameter with an event axis, whose last extent is the class count; or NULL.
static inline const DLTensor *dlrand_row_param(const dlrand_request *request) {
  for (uint32_t i = 0; i < request->param_count; i++)
    if (dlrand_param_kind(dlrand_describe_op(request->op), i)->event_rank)
      return dlrand_param_tensor(request, i);
  return NULL;
}

// The axis that a shuffle moves along, from 0; -1 for any other op.
static inline int dlrand_shuffled_axis(const dlrand_request *request) {
  if (request->op != DLRAND_OP_SHUFFLE) return -1;
  const int axis = (int)request->params[1].value.i64;
  return axis < 0 ? axis + request->out->ndim : axis;
}

// How far one step along a batch or run axis moves the logical index.
static inline int64_t dlrand_index_stride(const dlrand_request *request, int axis) {
  const int64_t *shape = request->out->shape;
  if (axis < request->batch_rank || shape[axis] == 1) return 0;
  if (request->op == DLRAND_OP_SHUFFLE) return axis == dlrand_shuffled_axis(request);
  if (request->index_strides) return request->index_strides[axis - request->batch_rank];
  return (int64_t)dlrand_product(shape + axis + 1, dlrand_sample_rank(request) - axis - 1);
}

// The output is not empty.
static inline uint64_t dlrand_largest_index(const dlrand_request *request) {
  uint64_t largest = request->index_origin;
  for (int axis = request->batch_rank; axis < dlrand_sample_rank(request); axis++) {
    const int64_t stride = dlrand_index_stride(request, axis);
    if (stride > 0) largest += (uint64_t)stride * (uint64_t)(request->out->shape[axis] - 1);
  }
  return largest;
}

// How many bytes one step along a batch or run axis moves in the key batch.
static inline int64_t dlrand_key_byte_stride(const dlrand_request *request, int axis) {
  if (!request->key_batch || axis >= request->batch_rank) return 0;
  return dlrand_byte_stride(request->key_batch, axis);
}

// Likewise in a parameter.
static inline int64_t dlrand_param_byte_stride(const dlrand_request *request, uint32_t param,
                                               int axis) {
  const DLTensor *tensor = dlrand_param_tensor(request, param);
  if (!tensor || axis == dlrand_shuffled_axis(request)) return 0;
  const int events = dlrand_param_kind(dlrand_describe_op(request->op), param)->event_rank;
  return dlrand_byte_stride(tensor, axis - (dlrand_sample_rank(request) - (tensor->ndim - events)));
}

#endif
