// Running a sampler of the op table over a span. Every slot gets attempt 0. The slots that must
// redraw are then packed together, so that later attempts fill whole vectors too.
#ifndef DLRAND_CPU_SAMPLERS_ATTEMPTS_H
#define DLRAND_CPU_SAMPLERS_ATTEMPTS_H

#include "simd/simd.h"

#include <dlrand/kernel/reals.h>

#define find_method PATH_SYMBOL(find_method)
#define settle_span PATH_SYMBOL(settle_span)
#define settle_pending PATH_SYMBOL(settle_pending)

enum { TRIAL_BLOCKS = 256, TRIAL_WORDS = 4 * TRIAL_BLOCKS, LAW_VECTORS = 24 };

typedef union slot_array {
  VECTOR_ALIGNED uint32_t u32[TRIAL_WORDS];
  uint64_t u64[TRIAL_WORDS / 2];
  float f32[TRIAL_WORDS];
  double f64[TRIAL_WORDS / 2];
} slot_array;

// One attempt for each of `count` slots.
typedef struct trial {
  slot_array params[DLRAND_MAX_PARAMS];
  slot_array draws[DLRAND_SUB_DRAWS];
  VECTOR_ALIGNED dlrand_vu64 law[LAW_VECTORS]; // The prepared law, if none is varying.
  int64_t count;                               // Whole vectors.
  dlrand_output out;
  int varying;      // How many parameters have a value for each slot; 0 if the first vector's hold.
  unsigned present; // The draws that were made.
  bool law_is_good;
  char *values;                        // Floats or doubles, at any alignment.
  char *asides;                        // A second result, or NULL.
  uint64_t rejected[TRIAL_WORDS / 64]; // A bit for each slot; clear at the start.
} trial;

typedef struct method {
  unsigned (*prepare)(trial *work); // Sets a fixed law. Returns the draws that all slots spare.
  void (*attempt)(trial *work);
  unsigned draws;
  bool wide;
} method;

// For an op of the table's REAL, ROUNDING or COUNT rows.
method find_method(uint32_t op, bool wide);

typedef struct slot_list {
  int64_t count;
  uint16_t slots[TRIAL_WORDS];
} slot_list;

// The caller sets `out`, `varying`, `params`, `values` and `asides`. The parameters are used up.
void settle_span(const method *how, const block_span *span, uint32_t domain, trial *work);

// Likewise for the listed slots only, from attempt `first`. Their parameters are in list order.
void settle_pending(const method *how, const block_span *span, uint32_t domain, uint32_t first,
                    slot_list *pending, trial *work);

// Reads only the draws in `set`, and leaves the others 0.
DLRAND_FN dlrand_draws32 load_draws32(const trial *work, int64_t slot, unsigned set) {
  dlrand_draws32 from = {.present = set};
  UNROLL
  for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++)
    if (set >> sub & 1) from.at[sub] = load32(work->draws[sub].u32 + slot);
  return from;
}

// Long words lie in the trial as in their blocks.
DLRAND_FN dlrand_draws64 load_draws64(const trial *work, int64_t slot, unsigned set) {
  dlrand_draws64 from = {.present = set};
  UNROLL
  for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++) {
    const uint32_t *at = work->draws[sub].u32 + 2 * slot;
    if (set >> sub & 1)
      from.at[sub] =
          dlrand_form_of(set, (uint32_t)sub) != DLRAND_DRAW_WORD ? load64(at) : load_longs(at);
  }
  return from;
}

DLRAND_FN void note_rejections(trial *work, int64_t slot, uint32_t accepted, int lanes) {
  work->rejected[(uint64_t)slot / 64] |= (uint64_t)(accepted ^ ((1U << lanes) - 1))
                                         << (uint64_t)slot % 64;
}

#endif
