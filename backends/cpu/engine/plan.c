#include "plan.h"

#include <dlrand/values.h>

enum {
  PATCH_BLOCKS = 16384, // What a thread takes at a time, at the least.
  TRANSPOSED_ROW = 64,  // Elements: as many cache lines stay open while the rows fill them.
  FEW_BLOCKS = 64,      // A smaller patch would leave vector lanes idle.
};

static int64_t divide_up(int64_t dividend, int64_t divisor) {
  return dividend <= divisor ? 1 : (dividend + divisor - 1) / divisor;
}

// The closest axis in memory that makes a patch worth a vector, or else the longest.
static plan_axis take_across(struct plan *plan) {
  const int64_t row_blocks = divide_up(plan->along.extent, 1 << plan->lane_shift);
  int best = 0;
  for (int place = 1; place < plan->outer.count; place++)
    if (plan->outer.at[best].extent * row_blocks < FEW_BLOCKS &&
        plan->outer.at[place].extent > plan->outer.at[best].extent)
      best = place;
  return take_axis(&plan->outer, best);
}

static void size_patches(struct plan *plan) {
  const plan_axis *along = &plan->along, *across = &plan->across;
  const int64_t longest = is_transposed(plan) ? TRANSPOSED_ROW : PATCH_BLOCKS << plan->lane_shift;
  plan->patch_length = along->extent < longest ? along->extent : longest;
  const int64_t row_blocks = plan_row_blocks(plan, 0, plan->patch_length);
  plan->patch_rows = across->extent == 1 ? 1 : divide_up(PATCH_BLOCKS, row_blocks);
  plan->patches_along = divide_up(along->extent, plan->patch_length);
  plan->patches_across = divide_up(across->extent, plan->patch_rows);
  int64_t planes = 1;
  for (int place = 0; place < plan->outer.count; place++) planes *= plan->outer.at[place].extent;
  plan->patch_count = planes * plan->patches_across * plan->patches_along;
  plan->block_count = planes * across->extent * plan_row_blocks(plan, 0, along->extent);
}

void plan_request(const dlrand_request *request, const contiguous_run *run,
                  const struct cipher *cipher, int lane_shift, struct plan *result) {
  result->request = request;
  result->out = dlrand_output_of(request->out->dtype);
  result->cipher = cipher;
  result->tallies = NULL;
  result->lane_shift = lane_shift;
  const bool writes_keys = dlrand_describe_op(request->op)->writes_keys;
  result->value_bytes = writes_keys ? request->key.word_count * request->key.word_bits / 8
                                    : dlrand_element_bytes(request->out);
  result->packs_values = !writes_keys || dlrand_stride(request->out, request->out->ndim - 1) == 1;
  if (run) {
    result->start = (position){{0}};
    result->along = (plan_axis){run->count, {{[AT_INDEX] = 1, [AT_OUT] = run->pitch}}};
    result->outer.count = 0;
  } else {
    reduce_axes(request, &result->start, &result->along, &result->outer);
  }
  if (result->outer.count)
    result->across = take_across(result);
  else
    result->across = (plan_axis){.extent = 1};
  size_patches(result);
}

// Takes the lowest digit off a number in mixed radix.
static int64_t next_digit(int64_t *number, int64_t radix) {
  const int64_t whole = *number;
  *number = whole < radix ? 0 : whole / radix;
  return whole - *number * radix;
}

void plan_patch(const struct plan *plan, int64_t number, struct patch *patch) {
  const int64_t column = next_digit(&number, plan->patches_along) * plan->patch_length;
  const int64_t row = next_digit(&number, plan->patches_across) * plan->patch_rows;
  patch->start = plan->start;
  patch->rows = at_most(plan->across.extent - row, plan->patch_rows);
  patch->length = at_most(plan->along.extent - column, plan->patch_length);
  if (column) advance(&patch->start, &plan->along, column);
  if (row) advance(&patch->start, &plan->across, row);
  for (int place = 0; number; place++)
    advance(&patch->start, &plan->outer.at[place],
            next_digit(&number, plan->outer.at[place].extent));
}
