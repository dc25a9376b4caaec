#include "uniform.h"
#include "long_rows.h"

DLRAND_FN void fill_varying32(const struct tile *tile, dlrand_format format) {
  tile_words words;
  VECTOR_ALIGNED float low[TILE_SLOTS], high[TILE_SLOTS];
  gather_reals(tile, 0, false, low);
  gather_reals(tile, 1, false, high);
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

static bool is_fused(const struct tile *tile, double low, double high) {
  return tile->span.cipher->uniform && tile->span.cipher->uniform(tile, low, high);
}

DLRAND_FN void fill32(const struct tile *tile, dlrand_format format) {
  if (tile->params_vary) {
    fill_varying32(tile, format);
    return;
  }
  const double low = tile_real(tile, 0), high = tile_real(tile, 1);
  if (format == DLRAND_FORMAT_F32 && is_fused(tile, low, high)) return;
  if (low == 0 && high == 1)
    feed_span(&tile->span, DLRAND_DOMAIN_BASE, AS_WORDS, consume_uniforms32,
              &(uniform_job32){.values = tile->values, .format = format, .is_unit = true});
  else
    feed_span(&tile->span, DLRAND_DOMAIN_BASE, AS_WORDS, consume_uniforms32,
              &(uniform_job32){splat_bounds32(low, high, format), tile->values, format, false});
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

static void fill_varying64(const struct tile *tile) {
  tile_words words;
  VECTOR_ALIGNED double low[TILE_SLOTS / 2], high[TILE_SLOTS / 2];
  gather_reals(tile, 0, true, low);
  gather_reals(tile, 1, true, high);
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
  if (is_fused(tile, low, high)) return;
  if (low == 0 && high == 1)
    feed_span(&tile->span, DLRAND_DOMAIN_BASE, UNIT_FORM, consume_uniforms64,
              &(uniform_job64){.values = tile->values, .is_unit = true});
  else
    feed_span(&tile->span, DLRAND_DOMAIN_BASE, UNIT_FORM, consume_uniforms64,
              &(uniform_job64){splat_bounds64(low, high), tile->values, false});
}

DLRAND_FN dlrand_vf32 to_unit(const void *bounds, const uint32_t *draws, dlrand_format format) {
  (void)bounds;
  return dlrand_unit32(load32(draws), format);
}

DLRAND_FN dlrand_vf32 to_bounds(const void *bounds, const uint32_t *draws, dlrand_format format) {
  return dlrand_sample_uniform32(load32(draws), *(const dlrand_uniform32 *)bounds, format);
}

DLRAND_FN void put_rows(const struct tile *tile, const uint32_t *draws, dlrand_format format) {
  const struct tile local = *tile;
  float low[MOST_LONG_ROWS], high[MOST_LONG_ROWS];
  gather_by_row(tile, 0, low);
  gather_by_row(tile, 1, high);
  for (int64_t row = 0; row < local.patch.rows; row++) {
    if (low[row] == 0 && high[row] == 1) {
      put_row(&local, row, to_unit, NULL, draws, format);
      continue;
    }
    const dlrand_uniform32 bounds = splat_bounds32(low[row], high[row], format);
    put_row(&local, row, to_bounds, &bounds, draws, format);
  }
}

static void fill_by_rows(const struct tile *tile) {
  tile_words draws;
  draw_span(&tile->span, DLRAND_DOMAIN_BASE, draws.at);
  switch (tile->plan->out.format) {
    case DLRAND_FORMAT_F16: put_rows(tile, draws.at, DLRAND_FORMAT_F16); break;
    case DLRAND_FORMAT_BF16: put_rows(tile, draws.at, DLRAND_FORMAT_BF16); break;
    default: put_rows(tile, draws.at, DLRAND_FORMAT_F32); break;
  }
}

struct sampler ISA_SYMBOL(uniform_sampler)(const struct cipher *cipher, dlrand_type type) {
  if (type == DLRAND_FLOAT64) return make_sampler(fill_float64, 1, true);
  struct sampler sampler =
      make_sampler(type == DLRAND_FLOAT16 ? fill_float16 : fill_bfloat16, 2, false);
  if (type == DLRAND_FLOAT32) {
    sampler = make_sampler(fill_float32, 2, true);
    sampler.fill_masked_patch = cipher->masked_patch;
  }
  sampler.fill_by_rows = fill_by_rows;
  return sampler;
}
