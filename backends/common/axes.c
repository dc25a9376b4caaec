#include "axes.h"

static bool uses_index(uint32_t op) {
  return op == DLRAND_OP_SPLIT || !dlrand_describe_op(op)->writes_keys;
}

// An axis that runs backwards through the stream is visited from its other end.
static void read_axis(const dlrand_request *request, int number, position *start, plan_axis *axis) {
  *axis = (plan_axis){.extent = request->out->shape[number]};
  int64_t *step = axis->step.at;
  step[AT_INDEX] = uses_index(request->op) ? dlrand_index_stride(request, number) : 0;
  step[AT_OUT] = dlrand_byte_stride(request->out, number);
  step[AT_KEY] = dlrand_key_byte_stride(request, number);
  for (uint32_t i = 0; i < tensor_slots(request); i++)
    step[AT_PARAM + i] = dlrand_param_byte_stride(request, i, number);
  if (request->flags & DLRAND_INDEPENDENT && number >= request->batch_rank)
    step[AT_ORDINAL] =
        (int64_t)dlrand_product(request->out->shape + number + 1, request->out->ndim - number - 1);
  if (step[AT_INDEX] >= 0) return;
  advance(start, axis, axis->extent - 1);
  for (int i = 0; i < AT_COUNT; i++) step[i] = -step[i];
}

// Takes in the axis that lies just past the set's end. It seldom has to move.
static void admit_axis(axis_set *axes) {
  for (plan_axis *at = &axes->at[axes->count++];
       at > axes->at && memory_step(at - 1) > memory_step(at); at--) {
    const plan_axis further = at[-1];
    at[-1] = *at;
    *at = further;
  }
}

void insert_axis(axis_set *axes, plan_axis next) {
  axes->at[axes->count] = next;
  admit_axis(axes);
}

static void sort_axes(const dlrand_request *request, position *start, axis_set *axes) {
  axes->count = 0;
  for (int number = dlrand_sample_rank(request) - 1; number >= 0; number--) {
    if (request->out->shape[number] == 1) continue;
    read_axis(request, number, start, &axes->at[axes->count]);
    admit_axis(axes);
  }
}

plan_axis take_axis(axis_set *axes, int place) {
  const plan_axis taken = axes->at[place];
  for (axes->count--; place < axes->count; place++) axes->at[place] = axes->at[place + 1];
  return taken;
}

static bool continues(const plan_axis *inner, const plan_axis *outer) {
  for (int i = 0; i < AT_COUNT; i++)
    if ((uint64_t)outer->step.at[i] != (uint64_t)inner->step.at[i] * (uint64_t)inner->extent)
      return false;
  return true;
}

static void merge_axes(axis_set *axes) {
  for (int place = 1; place < axes->count;)
    if (continues(&axes->at[place - 1], &axes->at[place]))
      axes->at[place - 1].extent *= take_axis(axes, place).extent;
    else
      place++;
}

static plan_axis take_along(axis_set *axes) {
  for (int place = 0; place < axes->count; place++)
    if (axes->at[place].step.at[AT_INDEX] == 1) return take_axis(axes, place);
  return (plan_axis){.extent = 1};
}

void reduce_axes(const dlrand_request *request, position *start, plan_axis *along,
                 axis_set *others) {
  *start = (position){{uses_index(request->op) ? (int64_t)request->index_origin : 0}};
  sort_axes(request, start, others);
  merge_axes(others);
  *along = take_along(others);
}
