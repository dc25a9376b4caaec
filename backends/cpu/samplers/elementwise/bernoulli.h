// bernoulli's mask, which dropout and fused loops share.
#pragma once

#include "elementwise.h"

#define read_chances ISA_SYMBOL(read_chances)
#define draw_flags ISA_SYMBOL(draw_flags)
#define break_ties ISA_SYMBOL(break_ties)

enum { STEP_DIGITS = 4 * LANES }; // Those of two vectors.

// p's first digit. For p = 1 that does not fit, so it is one less, and the tie gives the answer.
DLRAND_FN uint16_t first_digit(double p) {
  const double scaled = p >= 0 && p <= 1 ? p * 65536 : 0;
  return (uint16_t)(scaled < 65535 ? scaled : 65535);
}

DLRAND_FN dlrand_vu32 splat_first_digit(double p) {
  return dlrand_splat_u32(first_digit(p) * 0x10001U);
}

// Returns whether p varies over the tile. If not, it sets only the first entry.
bool read_chances(const struct tile *tile, int param, double *p);

// Writes a byte of 0 or 1 for each slot of whole groups, and returns how many.
int64_t draw_flags(const struct tile *tile, const double *p, bool vary, uint8_t *flags);

// For the step at `first`. Its digits come in registers, so that a step with no tie stores none.
__attribute__((noinline, cold)) void break_ties(const struct tile *tile, const double *p, bool vary,
                                                uint8_t *flags, int64_t first, dlrand_vu32 early,
                                                dlrand_vu32 late);

typedef struct flag_job {
  const struct tile *tile;
  const double *p;
  uint8_t *flags;
  const uint16_t *limits; // Each slot's first digit; NULL if p[0] and `limit` hold for all.
  dlrand_vu32 limit;
} flag_job;

DLRAND_FN void consume_flags(const void *context, int64_t block,
                             const uint32_t words[GROUP_WORDS]) {
  const flag_job *job = context;
  UNROLL
  for (int64_t step = 0; step < 2; step++) {
    const int64_t slot = 8 * block + step * STEP_DIGITS;
    const dlrand_vu32 digits[2] = {load32(words + 2 * step * LANES),
                                   load32(words + (2 * step + 1) * LANES)};
    dlrand_vu32 limits[2] = {job->limit, job->limit};
    if (job->limits) {
      limits[0] = load32(job->limits + slot);
      limits[1] = load32(job->limits + slot + 2L * LANES);
    }
    if (compare_digits(job->flags + slot, digits, limits))
      break_ties(job->tile, job->p, job->limits, job->flags, slot, digits[0], digits[1]);
  }
}
