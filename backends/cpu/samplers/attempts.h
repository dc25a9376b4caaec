// Running a sampler of the op table over a span. Every slot gets attempt 0. The slots that must
// redraw are then packed together, so that later attempts fill whole vectors too.
#pragma once

#include "ciphers/cipher.h"

#include <dlrand/kernel/reals.h>

#define find_rejection_kernel ISA_SYMBOL(find_rejection_kernel)
#define run_attempts ISA_SYMBOL(run_attempts)
#define run_pending_attempts ISA_SYMBOL(run_pending_attempts)

enum { ATTEMPT_BLOCKS = 256, ATTEMPT_WORDS = 4 * ATTEMPT_BLOCKS, LAW_VECTORS = 24 };

typedef union slot_array {
  VECTOR_ALIGNED uint32_t u32[ATTEMPT_WORDS];
  uint64_t u64[ATTEMPT_WORDS / 2];
  float f32[ATTEMPT_WORDS];
  double f64[ATTEMPT_WORDS / 2];
} slot_array;

#define DR_SLOTS(array) (array).DR_EITHER(f32, f64)

// One attempt for each of `count` slots.
typedef struct attempt_batch {
  slot_array params[DLRAND_LAW_PARAMS];
  slot_array draws[DLRAND_SUB_DRAWS];
  VECTOR_ALIGNED dlrand_vu64 law[LAW_VECTORS]; // The prepared law, if none is varying.
  int64_t count;                               // Whole vectors.
  dlrand_output out;
  int varying;      // How many parameters have a value for each slot; 0 if the first vector's hold.
  unsigned present; // The draws that were made.
  bool law_is_good;
  char *values;                          // Floats or doubles, at any alignment.
  char *second_output;                   // Likewise, or NULL.
  uint64_t rejected[ATTEMPT_WORDS / 64]; // A bit for each slot; clear at the start.
} attempt_batch;

typedef struct rejection_kernel {
  // Sets a fixed law, and returns the draws that no slot uses.
  unsigned (*prepare)(attempt_batch *attempts);
  void (*attempt)(attempt_batch *attempts);
  unsigned draws;
  bool wide;
} rejection_kernel;

// For an op that has a law, in one of its widths.
rejection_kernel find_rejection_kernel(uint32_t op, bool wide);

typedef struct slot_list {
  int64_t count;
  uint16_t slots[ATTEMPT_WORDS];
} slot_list;

// The caller sets `out`, `varying`, `params` and both outputs. The parameters are used up.
void run_attempts(const rejection_kernel *kernel, const block_span *span, uint32_t domain,
                  attempt_batch *attempts);

// Likewise for the listed slots only, from attempt `first`. Their parameters are in list order.
void run_pending_attempts(const rejection_kernel *kernel, const block_span *span, uint32_t domain,
                          uint32_t first, slot_list *pending, attempt_batch *attempts);

// Reads only the draws in `set`, and leaves the others 0.
DLRAND_FN dlrand_draws32 load_draws32(const attempt_batch *attempts, int64_t slot, unsigned set) {
  dlrand_draws32 from = {.present = set};
  UNROLL
  for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++)
    if (set >> sub & 1) from.at[sub] = load32(attempts->draws[sub].u32 + slot);
  return from;
}

// Long words lie in the batch as in their blocks.
DLRAND_FN dlrand_draws64 load_draws64(const attempt_batch *attempts, int64_t slot, unsigned set) {
  dlrand_draws64 from = {.present = set};
  UNROLL
  for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++) {
    const uint32_t *at = attempts->draws[sub].u32 + 2 * slot;
    if (set >> sub & 1)
      from.at[sub] =
          dlrand_form_of(set, (uint32_t)sub) != DLRAND_DRAW_WORD ? load64(at) : load_longs(at);
  }
  return from;
}

DLRAND_FN void note_rejections(attempt_batch *attempts, int64_t slot, uint32_t accepted,
                               int lanes) {
  attempts->rejected[(uint64_t)slot / 64] |= (uint64_t)(accepted ^ ((1U << lanes) - 1))
                                             << (uint64_t)slot % 64;
}
