#include "elementwise.h"

void fill_blocks(const struct tile *tile) {
  const struct cipher *cipher = tile->span.cipher;
  if (!cipher->write_blocks || !cipher->write_blocks(tile))
    draw_span(&tile->span, DLRAND_DOMAIN_BASE, tile->values);
}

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

struct sampler ISA_SYMBOL(bits_sampler)(const struct cipher *cipher, dlrand_type type) {
  if (dlrand_dtype(type).bits == 64) return make_sampler(fill_longs, 1, false);
  if (dlrand_dtype(type).bits < 32) return make_sampler(fill_narrow, 2, false);
  struct sampler sampler = make_sampler(fill_blocks, 2, true);
  sampler.fill_masked_patch = cipher->masked_patch;
  return sampler;
}
