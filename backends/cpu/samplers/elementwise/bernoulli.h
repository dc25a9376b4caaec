// bernoulli's mask, which dropout and short runs share.
#ifndef DLRAND_CPU_SAMPLERS_ELEMENTWISE_BERNOULLI_H
#define DLRAND_CPU_SAMPLERS_ELEMENTWISE_BERNOULLI_H

#include "simd/simd.h"

#define read_chances ISA_SYMBOL(read_chances)
#define draw_flags ISA_SYMBOL(draw_flags)

enum { STEP_DIGITS = 4 * LANES }; // Those of two vectors.

// p's first digit. For p = 1 that does not fit, so it is one less, and the tie gives the answer.
DLRAND_FN uint16_t first_digit(double p) {
  const double scaled = p >= 0 && p <= 1 ? p * 65536 : 0;
  return (uint16_t)(scaled < 65535 ? scaled : 65535);
}

// Returns whether p varies over the tile. If not, it sets only the first entry.
bool read_chances(const struct tile *tile, int param, double *p);

// Writes a byte of 0 or 1 for each slot of whole groups, and returns how many.
int64_t draw_flags(const struct tile *tile, const double *p, bool vary, uint8_t *flags);

#endif
