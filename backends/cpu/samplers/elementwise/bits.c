#include "ciphers/philox.h"
#include "samplers/narrow_words.h"

static void fill_narrow(const struct tile *tile) {
  tile_words words;
  draw_span(&tile->span, DLRAND_DOMAIN_BASE, words.at);
  narrow_words(tile, words.at);
}

static void fill_longs(const struct tile *tile) {
  tile_words words;
  draw_span(&tile->span, DLRAND_DOMAIN_BASE, words.at);
  char *values = tile->values;
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS / 2;
  for (int64_t slot = 0; slot < slots; slot += LONG_LANES)
    store64(values + 8 * slot, load_longs(words.at + 2 * slot));
}

struct sampler ISA_SYMBOL(bits_sampler)(dlrand_type type) {
  switch (dlrand_dtype(type).bits) {
    case 64: return make_sampler(fill_longs, 1, false);
    case 32: return with_masked_patches(make_sampler(write_blocks, 2, true));
    default: return make_sampler(fill_narrow, 2, false);
  }
}
