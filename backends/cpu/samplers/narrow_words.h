// Storing words as 8- or 16-bit integers.
#ifndef DLRAND_CPU_SAMPLERS_NARROW_WORDS_H
#define DLRAND_CPU_SAMPLERS_NARROW_WORDS_H

#include "simd/simd.h"

// Writes the low bits of each slot's word to the tile's values.
static inline void narrow_words(const struct tile *tile, const uint32_t *words) {
  char *values = tile->values;
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS;
  if (tile->plan->request->out->dtype.bits == 16) {
    for (int64_t slot = 0; slot < slots; slot += 2L * LANES)
      store_low16(values + 2 * slot, load32(words + slot) & 0xffffU,
                  load32(words + slot + LANES) & 0xffffU);
    return;
  }
  for (int64_t slot = 0; slot < slots; slot += GROUP_WORDS) {
    dlrand_vu32 bytes[4];
    UNROLL
    for (int64_t i = 0; i < 4; i++) bytes[i] = load32(words + slot + i * LANES) & 0xffU;
    store_low8(values + slot, bytes);
  }
}

#endif
