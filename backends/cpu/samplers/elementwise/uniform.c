#include "ciphers/philox_groups.h"
#include "engine/gather.h"

#include <dlrand/kernel/uniform.h>

typedef struct fixed32 {
  dlrand_uniform32 bounds;
  char *values;
  dlrand_format format;
  bool is_unit; // The bounds are [0, 1), which needs no arithmetic.
} fixed32;

DLRAND_FN void consume32(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  const fixed32 *to = context;
  if (to->format == DLRAND_FORMAT_F32) prefetch_ahead(to->values + 16 * block, GROUP_BYTES);
  dlrand_vf32 x[4];
  UNROLL
  for (size_t i = 0; i < 4; i++) {
    const dlrand_vu32 word = load32(words + i * LANES);
    x[i] = to->is_unit ? dlrand_unit32(word, to->format)
                       : dlrand_sample_uniform32(word, to->bounds, to->format);
  }
  store_floats(to->values, 4 * block, x[0], x[1], to->format);
  store_floats(to->values, 4 * block + 2L * LANES, x[2], x[3], to->format);
}

DLRAND_FN void fill_varying32(const struct tile *tile, dlrand_format format) {
  tile_words words;
  VECTOR_ALIGNED float low[TILE_SLOTS], high[TILE_SLOTS];
  gather_f32(tile, 0, low);
  gather_f32(tile, 1, high);
  draw_span(&tile->span, DLRAND_DOMAIN_BASE, words.at);
  char *values = tile->values;
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS;
  for (int64_t slot = 0; slot < slots; slot += 2L * LANES) {
    dlrand_vf32 x[2];
    UNROLL
    for (int64_t i = 0; i < 2; i++) {
      const int64_t at = slot + i * LANES;
      x[i] = dlrand_sample_uniform32(
          load32(words.at + at),
          dlrand_prepare_uniform32(load_f32(low + at), load_f32(high + at), format), format);
    }
    store_floats(values, slot, x[0], x[1], format);
  }
}

DLRAND_FN void fill_fixed32(const struct tile *tile, const fixed32 *to) {
  feed_span(&tile->span, DLRAND_DOMAIN_BASE, to->format == DLRAND_FORMAT_F32, AS_WORDS, consume32,
            to);
}

DLRAND_FN void fill32(const struct tile *tile, dlrand_format format) {
  if (tile->params_vary) {
    fill_varying32(tile, format);
    return;
  }
  const float low = (float)tile_real(tile, 0), high = (float)tile_real(tile, 1);
  if (low == 0 && high == 1)
    fill_fixed32(tile, &(fixed32){.values = tile->values, .format = format, .is_unit = true});
  else
    fill_fixed32(tile, &(fixed32){dlrand_prepare_uniform32(dlrand_splat_f32(low),
                                                           dlrand_splat_f32(high), format),
                                  tile->values, format, false});
}

static void fill_float32(const struct tile *tile) {
  fill32(tile, DLRAND_FORMAT_F32);
}

static void fill_float16(const struct tile *tile) {
  fill32(tile, DLRAND_FORMAT_F16);
}

static void fill_bfloat16(const struct tile *tile) {
  fill32(tile, DLRAND_FORMAT_BF16);
}

typedef struct fixed64 {
  dlrand_uniform64 bounds;
  char *values;
  bool is_unit;
} fixed64;

// AVX-512 converts a long word in one instruction, and has its halves in order at no cost.
#define UNIT_FORM (LANES == 16 ? AS_LONGS : AS_WORDS)

// dlrand_unit64 of a long word in UNIT_FORM. Each of two swapped halves becomes the fraction of a
// float that has its scale, so the subtraction and the sum are exact.
DLRAND_FN dlrand_vf64 unit_of_pair(dlrand_vu64 pair) {
  if (UNIT_FORM == AS_LONGS) return dlrand_unit64(pair);
  const dlrand_vf64 high = dlrand_as_f64((pair & 0x1fffffUL) | 0x41e0000000000000UL);
  const dlrand_vf64 low = dlrand_as_f64(pair >> 32 | 0x3fe0000000000000UL);
  return high - dlrand_splat_f64(0x1p31 + 0.5) + low;
}

DLRAND_FN void consume64(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  const fixed64 *to = context;
  prefetch_ahead(to->values + 16 * block, GROUP_BYTES);
  UNROLL
  for (int64_t slot = 0; slot < GROUP_WORDS / 2; slot += LONG_LANES) {
    const dlrand_vf64 unit = unit_of_pair(load64(words + 2 * slot));
    store_f64(to->values + 8 * (2 * block + slot),
              to->is_unit ? unit : dlrand_stretch_unit64(unit, to->bounds));
  }
}

static void fill_varying64(const struct tile *tile) {
  tile_words words;
  VECTOR_ALIGNED double low[TILE_SLOTS / 2], high[TILE_SLOTS / 2];
  gather_f64(tile, 0, low);
  gather_f64(tile, 1, high);
  draw_span(&tile->span, DLRAND_DOMAIN_BASE, words.at);
  char *values = tile->values;
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS / 2;
  for (int64_t slot = 0; slot < slots; slot += LONG_LANES)
    store_f64(values + 8 * slot,
              dlrand_sample_uniform64(
                  load_longs(words.at + 2 * slot),
                  dlrand_prepare_uniform64(load_f64(low + slot), load_f64(high + slot))));
}

static void fill_float64(const struct tile *tile) {
  if (tile->params_vary) {
    fill_varying64(tile);
    return;
  }
  const double low = tile_real(tile, 0), high = tile_real(tile, 1);
  if (low == 0 && high == 1)
    feed_span(&tile->span, DLRAND_DOMAIN_BASE, true, UNIT_FORM, consume64,
              &(fixed64){.values = tile->values, .is_unit = true});
  else
    feed_span(&tile->span, DLRAND_DOMAIN_BASE, true, UNIT_FORM, consume64,
              &(fixed64){dlrand_prepare_uniform64(dlrand_splat_f64(low), dlrand_splat_f64(high)),
                         tile->values, false});
}

struct sampler ISA_SYMBOL(uniform_sampler)(dlrand_type type) {
  switch (type) {
    case DLRAND_FLOAT16: return with_rows(make_sampler(fill_float16, 2, false));
    case DLRAND_BFLOAT16: return with_rows(make_sampler(fill_bfloat16, 2, false));
    case DLRAND_FLOAT32: return with_masked_patches(with_rows(make_sampler(fill_float32, 2, true)));
    default: return make_sampler(fill_float64, 1, true);
  }
}
