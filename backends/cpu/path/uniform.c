#include "../gather.h"
#include "blocks.h"
#include "rounds.h"

#include <dlrand/kernel/uniform.h>

typedef struct fixed32 {
  dlrand_uniform32 bounds;
  char *values;
  dlrand_format format;
  bool is_unit; // The bounds are [0, 1), which needs no arithmetic.
} fixed32;

DLRAND_FN void sink32(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  const fixed32 *to = context;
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

DLRAND_FN void fill_varying32(const tile *piece, dlrand_format format) {
  tile_words words;
  VECTOR_ALIGNED float low[TILE_SLOTS], high[TILE_SLOTS];
  gather_f32(piece, 0, low);
  gather_f32(piece, 1, high);
  draw_span(&piece->span, DLRAND_DOMAIN_PLAIN, words.at);
  char *values = piece->values;
  const int64_t slots = span_groups(&piece->span) * GROUP_WORDS;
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

DLRAND_FN void fill32(const tile *piece, dlrand_format format) {
  if (piece->params_vary) {
    fill_varying32(piece, format);
    return;
  }
  const float low = (float)tile_real(piece, 0), high = (float)tile_real(piece, 1);
  const bool fuses = format == DLRAND_FORMAT_F32 && piece->span.is_run;
  const uint64_t counter_high = span_counter_high(&piece->span, 0, DLRAND_DOMAIN_PLAIN);
  if (fuses && low == 0 && high == 1) {
    stream_run(&piece->span, counter_high, sink32,
               &(fixed32){.values = piece->values, .format = format, .is_unit = true});
    return;
  }
  const fixed32 to = {
      dlrand_prepare_uniform32(dlrand_splat_f32(low), dlrand_splat_f32(high), format),
      piece->values, format, false};
  if (fuses) {
    stream_run(&piece->span, counter_high, sink32, &to);
    return;
  }
  tile_words words;
  draw_span(&piece->span, DLRAND_DOMAIN_PLAIN, words.at);
  for (int64_t block = 0, end = piece->span.blocks; block < end; block += LANES)
    sink32(&to, block, words.at + 4 * block);
}

static void fill_float32(const tile *piece) {
  fill32(piece, DLRAND_FORMAT_F32);
}

static void fill_float16(const tile *piece) {
  fill32(piece, DLRAND_FORMAT_F16);
}

static void fill_bfloat16(const tile *piece) {
  fill32(piece, DLRAND_FORMAT_BF16);
}

DLRAND_FN void put64(char *values, int64_t slot, const tile_words *words, dlrand_uniform64 bounds) {
  store64(values + 8 * slot,
          dlrand_bits64(dlrand_sample_uniform64(load_longs(words->at + 2 * slot), bounds)));
}

static void fill_float64(const tile *piece) {
  tile_words words;
  draw_span(&piece->span, DLRAND_DOMAIN_PLAIN, words.at);
  char *values = piece->values;
  const int64_t slots = span_groups(&piece->span) * GROUP_WORDS / 2;
  if (piece->params_vary) {
    VECTOR_ALIGNED double low[TILE_SLOTS / 2], high[TILE_SLOTS / 2];
    gather_f64(piece, 0, low);
    gather_f64(piece, 1, high);
    for (int64_t slot = 0; slot < slots; slot += LONG_LANES)
      put64(values, slot, &words,
            dlrand_prepare_uniform64(load_f64(low + slot), load_f64(high + slot)));
    return;
  }
  const dlrand_uniform64 bounds = dlrand_prepare_uniform64(dlrand_splat_f64(tile_real(piece, 0)),
                                                           dlrand_splat_f64(tile_real(piece, 1)));
  for (int64_t slot = 0; slot < slots; slot += LONG_LANES) put64(values, slot, &words, bounds);
}

sampler PATH_SYMBOL(uniform_sampler)(dlrand_type type) {
  switch (type) {
    case DLRAND_FLOAT16: return make_sampler(fill_float16, 2, false);
    case DLRAND_BFLOAT16: return make_sampler(fill_bfloat16, 2, false);
    case DLRAND_FLOAT32: return make_sampler(fill_float32, 2, true);
    default: return make_sampler(fill_float64, 1, false);
  }
}
