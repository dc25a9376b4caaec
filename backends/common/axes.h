// Reduces a request of any rank and layout to rows, each with one key and consecutive logical
// indices, and the fewest axes that lead from row to row.
#pragma once

#include <dlrand/ops.h>

#include <stdlib.h>

// What moves as coordinates do: the logical index, byte offsets into each tensor, and an *ordinal*
// for row ops. That numbers the elements of an independent shuffle's run, or a device's tables.
enum { AT_INDEX, AT_OUT, AT_KEY, AT_PARAM, AT_ORDINAL = AT_PARAM + DLRAND_TENSOR_SLOTS, AT_COUNT };

// How many of the request's first parameters may be tensors, and so have a place in a position.
static inline uint32_t tensor_slots(const dlrand_request *request) {
  return request->param_count < DLRAND_TENSOR_SLOTS ? request->param_count : DLRAND_TENSOR_SLOTS;
}

typedef struct position {
  int64_t at[AT_COUNT];
} position;

typedef struct plan_axis {
  int64_t extent;
  position step;
} plan_axis;

typedef struct axis_set {
  int count;
  plan_axis at[DLRAND_MAX_RANK];
} axis_set;

// The request is valid and not empty. `along` runs within a row; it has extent 1 if no axis steps
// through the stream. The others go from the closest in the output's memory to the furthest.
void reduce_axes(const dlrand_request *request, position *start, plan_axis *along,
                 axis_set *others);

// Keeps the axes in order of the output's memory.
void insert_axis(axis_set *axes, plan_axis next);

// Removes an axis, and keeps the order of the rest.
plan_axis take_axis(axis_set *axes, int place);

static inline int64_t memory_step(const plan_axis *direction) {
  return llabs(direction->step.at[AT_OUT]);
}

static inline void advance(position *place, const plan_axis *direction, int64_t steps) {
  for (int i = 0; i < AT_COUNT; i++) place->at[i] += steps * direction->step.at[i];
}
