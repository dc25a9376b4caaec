// Reduces a request of any rank and layout to patches: rectangles whose rows each have one key and
// consecutive logical indices, and so read consecutive blocks.
#pragma once

#include "common/axes.h"
#include "simd/baseline.h"

#include <dlrand/kernel/output.h>
#include <dlrand/kernel/philox.h>

struct patch {
  position start;
  int64_t rows, length;
};

// An output that is one row in memory order, from logical index 0.
typedef struct contiguous_run {
  char *out;
  int64_t count; // Of samples; at least 1.
  int64_t pitch; // The bytes from one to the next. Only keys may have gaps between them.
} contiguous_run;

struct plan {
  const dlrand_request *request;
  dlrand_output out;
  const struct cipher *cipher;
  round_schedule schedule;
  int lane_shift;      // log2 of the elements that a block gives.
  int64_t value_bytes; // Of one sample: an element, or a key.
  bool packs_values;   // Whether those bytes are adjacent in the output, which a key's need not be.
  dlrand_block prepared; // What the sampler derived from the request, once for all tiles.
  // NULL, or where this thread's tiles note the range of each parameter.
  struct tally *tallies;
  position start;
  plan_axis along, across; // Within a row, and from row to row.
  axis_set outer;
  int64_t patch_rows, patch_length;
  int64_t patches_along, patches_across, patch_count;
  int64_t block_count; // Roughly, in the whole request.
};

// The request is valid and not empty. `run` is NULL unless the output is known to be one.
void plan_request(const dlrand_request *request, const contiguous_run *run,
                  const struct cipher *cipher, int lane_shift, struct plan *result);

void plan_patch(const struct plan *plan, int64_t number, struct patch *patch);

// The most blocks that a row of `length` elements spans, where the first row starts at `index`.
static inline int64_t plan_row_blocks(const struct plan *plan, int64_t index, int64_t length) {
  const int64_t last_lane = (1 << plan->lane_shift) - 1;
  const int64_t skip = plan->across.step.at[AT_INDEX] & last_lane ? last_lane : index & last_lane;
  return (skip + length + last_lane) >> plan->lane_shift;
}

// Whether neighbours in memory lie in different rows.
static inline bool is_transposed(const struct plan *plan) {
  return plan->across.extent > 1 && memory_step(&plan->across) < memory_step(&plan->along);
}
