#include "plan.h"

#include <dlrand/kernel/fold.h>

enum {
  PATCH_BLOCKS = 16384, // What a thread takes at a time, at the least.
  TRANSPOSED_ROW = 64,  // Elements: as many cache lines stay open while the rows fill them.
  FEW_BLOCKS = 64,      // A smaller patch would leave vector lanes idle.
};

static const plan_axis NO_AXIS = {.extent = 1};

static int64_t memory_step(const plan_axis *direction) {
  return llabs(direction->step.at[AT_OUT]);
}

static int64_t divide_up(int64_t dividend, int64_t divisor) {
  return dividend <= divisor ? 1 : (dividend + divisor - 1) / divisor;
}

static bool uses_index(uint32_t op) {
  return op != DLRAND_OP_KEY && op != DLRAND_OP_FOLD_IN && op != DLRAND_OP_FOLD_IN_STRING;
}

// An axis that runs backwards through the stream is visited from its other end.
static plan_axis read_axis(const dlrand_request *request, int number, position *start) {
  plan_axis result = {.extent = request->out->shape[number]};
  result.step.at[AT_INDEX] = uses_index(request->op) ? dlrand_index_stride(request, number) : 0;
  result.step.at[AT_OUT] = dlrand_byte_stride(request->out, number);
  result.step.at[AT_KEY] = dlrand_key_byte_stride(request, number);
  for (uint32_t i = 0; i < request->param_count; i++)
    result.step.at[AT_PARAM + i] = dlrand_param_byte_stride(request, i, number);
  if (result.step.at[AT_INDEX] < 0) {
    advance(start, &result, result.extent - 1);
    for (int i = 0; i < AT_COUNT; i++) result.step.at[i] = -result.step.at[i];
  }
  return result;
}

// Lists the axes from the closest in memory to the furthest.
static void sort_axes(plan *layout) {
  const int rank = dlrand_sample_rank(layout->request);
  layout->outer_count = 0;
  for (int number = rank - 1; number >= 0; number--) {
    if (layout->request->out->shape[number] == 1) continue;
    const plan_axis next = read_axis(layout->request, number, &layout->start);
    int place = layout->outer_count++;
    for (; place > 0 && memory_step(&layout->outer[place - 1]) > memory_step(&next); place--)
      layout->outer[place] = layout->outer[place - 1];
    layout->outer[place] = next;
  }
}

static plan_axis take_axis(plan *layout, int place) {
  const plan_axis taken = layout->outer[place];
  for (layout->outer_count--; place < layout->outer_count; place++)
    layout->outer[place] = layout->outer[place + 1];
  return taken;
}

static bool continues(const plan_axis *inner, const plan_axis *outer) {
  for (int i = 0; i < AT_COUNT; i++)
    if ((uint64_t)outer->step.at[i] != (uint64_t)inner->step.at[i] * (uint64_t)inner->extent)
      return false;
  return true;
}

static void merge_axes(plan *layout) {
  for (int place = 1; place < layout->outer_count;)
    if (continues(&layout->outer[place - 1], &layout->outer[place]))
      layout->outer[place - 1].extent *= take_axis(layout, place).extent;
    else
      place++;
}

// With no axis that steps through the stream, each element is a row.
static plan_axis take_along(plan *layout) {
  for (int place = 0; place < layout->outer_count; place++)
    if (layout->outer[place].step.at[AT_INDEX] == 1) return take_axis(layout, place);
  return NO_AXIS;
}

// The closest axis in memory that makes a patch worth a vector, or else the longest.
static plan_axis take_across(plan *layout) {
  if (!layout->outer_count) return NO_AXIS;
  const int64_t row_blocks = divide_up(layout->along.extent, 1 << layout->lane_shift);
  int best = 0;
  for (int place = 1; place < layout->outer_count; place++)
    if (layout->outer[best].extent * row_blocks < FEW_BLOCKS &&
        layout->outer[place].extent > layout->outer[best].extent)
      best = place;
  return take_axis(layout, best);
}

static void size_patches(plan *layout) {
  const plan_axis *along = &layout->along, *across = &layout->across;
  const int64_t longest =
      is_transposed(layout) ? TRANSPOSED_ROW : PATCH_BLOCKS << layout->lane_shift;
  layout->patch_length = along->extent < longest ? along->extent : longest;
  const int64_t row_blocks = plan_row_blocks(layout, 0, layout->patch_length);
  layout->patch_rows = across->extent == 1 ? 1 : divide_up(PATCH_BLOCKS, row_blocks);
  layout->patches_along = divide_up(along->extent, layout->patch_length);
  layout->patches_across = divide_up(across->extent, layout->patch_rows);
  int64_t planes = 1;
  for (int place = 0; place < layout->outer_count; place++) planes *= layout->outer[place].extent;
  layout->patch_count = planes * layout->patches_across * layout->patches_along;
  layout->block_count = planes * across->extent * plan_row_blocks(layout, 0, along->extent);
}

void plan_request(const dlrand_request *request, int lane_shift, plan *result) {
  result->request = request;
  result->lane_shift = lane_shift;
  result->start = (position){{uses_index(request->op) ? (int64_t)request->index_origin : 0}};
  if (request->op == DLRAND_OP_FOLD_IN_STRING)
    result->digest =
        dlrand_digest_string(request->params[0].value.string, request->params[0].length);
  sort_axes(result);
  merge_axes(result);
  result->along = take_along(result);
  result->across = take_across(result);
  size_patches(result);
}

// Takes the lowest digit off a number in mixed radix.
static int64_t next_digit(int64_t *number, int64_t radix) {
  const int64_t whole = *number;
  *number = whole < radix ? 0 : whole / radix;
  return whole - *number * radix;
}

patch plan_patch(const plan *layout, int64_t number) {
  const int64_t column = next_digit(&number, layout->patches_along) * layout->patch_length;
  const int64_t row = next_digit(&number, layout->patches_across) * layout->patch_rows;
  patch result = {layout->start, layout->across.extent - row, layout->along.extent - column};
  if (result.rows > layout->patch_rows) result.rows = layout->patch_rows;
  if (result.length > layout->patch_length) result.length = layout->patch_length;
  if (column) advance(&result.start, &layout->along, column);
  if (row) advance(&result.start, &layout->across, row);
  for (int place = 0; number; place++)
    advance(&result.start, &layout->outer[place], next_digit(&number, layout->outer[place].extent));
  return result;
}
