// randint's loops for one range, which the general sampler and fused loops both inline.
#pragma once

#include "elementwise.h"
#include "ranges.h"

#include <dlrand/kernel/randint.h>

#define fill_integers ISA_SYMBOL(fill_integers)

// The general loop, for outputs of up to 32 bits and at most TILE_BLOCKS.
void fill_integers(const struct tile *tile);

DLRAND_FN uint64_t lanes_above(dlrand_vu32 x, dlrand_vu32 limit) {
  return mask_bits32(dlrand_at_most_u32(x, limit)) ^ ((1U << LANES) - 1);
}

// One range of 32-bit words. A draw stands if it is at most `last`, so a group takes one test.
typedef struct fixed_range {
  dlrand_vu32 low, size, reciprocal, last;
} fixed_range;

static inline uint32_t last_standing(const ranges *bounds) {
  const uint32_t size = bounds->size.u32[0];
  return size & (size - 1) ? bounds->reciprocal.u32[0] * size - 1 : UINT32_MAX;
}

DLRAND_FN fixed_range fix_range(const ranges *bounds) {
  return (fixed_range){load32(bounds->low.u32), load32(bounds->size.u32),
                       load32(bounds->reciprocal.u32), dlrand_splat_u32(last_standing(bounds))};
}

// Leaves the group's words in `x`, and returns whether any must redraw.
DLRAND_FN bool put_group(const fixed_range *bounds, const uint32_t *words, dlrand_vu32 x[4],
                         char *to) {
  UNROLL
  for (int64_t i = 0; i < 4; i++) x[i] = load32(words + i * LANES);
  UNROLL
  for (int64_t i = 0; i < 4; i++)
    store32(to + 4 * i * LANES,
            bounds->low + dlrand_remainder32(x[i], bounds->size, bounds->reciprocal));
  return lanes_above(max_words(max_words(x[0], x[1]), max_words(x[2], x[3])), bounds->last);
}
