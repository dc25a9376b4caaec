#include "long_rows.h"
#include "samplers/transforms.h"

#include <dlrand/kernel/normal.h>

DLRAND_FN void scale_each32(const struct tile *tile, const uint32_t *normals,
                            dlrand_format format) {
  VECTOR_ALIGNED float mean[TILE_SLOTS], std[TILE_SLOTS];
  gather_reals(tile, 0, false, mean);
  gather_reals(tile, 1, false, std);
  char *values = tile->values;
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS;
  for (int64_t slot = 0; slot < slots; slot += 2L * LANES) {
    dlrand_vf32 x[2];
    UNROLL
    for (int64_t i = 0, at = slot; i < 2; i++, at += LANES)
      x[i] = dlrand_scale_normal32(
          load_f32(normals + at),
          dlrand_prepare_normal32(load_f32(mean + at), load_f32(std + at), format), format);
    store_floats(values, slot, x[0], x[1], format);
  }
}

static void scale_each64(const struct tile *tile, const uint32_t *normals) {
  VECTOR_ALIGNED double mean[TILE_SLOTS / 2], std[TILE_SLOTS / 2];
  gather_reals(tile, 0, true, mean);
  gather_reals(tile, 1, true, std);
  char *values = tile->values;
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS / 2;
  for (int64_t slot = 0; slot < slots; slot += LONG_LANES)
    store_f64(values + 8 * slot,
              dlrand_scale_normal64(
                  load_f64(normals + 2 * slot),
                  dlrand_prepare_normal64(load_f64(mean + slot), load_f64(std + slot))));
}

static void fill_with_any_params(const struct tile *tile) {
  const dlrand_format format = tile->plan->out.format;
  tile_words normals;
  draw_normals(&tile->span, DLRAND_DOMAIN_BASE, format == DLRAND_FORMAT_F64, normals.at);
  switch (format) {
    case DLRAND_FORMAT_F16: scale_each32(tile, normals.at, DLRAND_FORMAT_F16); break;
    case DLRAND_FORMAT_BF16: scale_each32(tile, normals.at, DLRAND_FORMAT_BF16); break;
    case DLRAND_FORMAT_F32: scale_each32(tile, normals.at, DLRAND_FORMAT_F32); break;
    default: scale_each64(tile, normals.at); break;
  }
}

// Whether the parameters are good, and no value needs to be kept within the format's range. A
// standard normal is within 10 of 0.
static bool needs_no_clamp(double mean, double std, dlrand_format format) {
  return std >= 0 && fabs(mean) + 10 * std <= (format == DLRAND_FORMAT_F16 ? 65000 : 1e38);
}

static void fill(const struct tile *tile) {
  const dlrand_format format = tile->plan->out.format;
  const double mean = tile_real(tile, 0), std = tile_real(tile, 1);
  if (tile->params_vary || !needs_no_clamp(mean, std, format))
    fill_in_parts(tile, TILE_BLOCKS, fill_with_any_params);
  else
    scaled_normals(&tile->span, DLRAND_DOMAIN_BASE, mean, std, format, tile->values);
}

DLRAND_FN dlrand_vf32 scale(const void *law, const uint32_t *normals, dlrand_format format) {
  return dlrand_scale_normal32(load_f32(normals), *(const dlrand_normal32 *)law, format);
}

DLRAND_FN void put_rows(const struct tile *tile, const uint32_t *normals, dlrand_format format) {
  const struct tile local = *tile;
  float mean[MOST_LONG_ROWS], std[MOST_LONG_ROWS];
  gather_by_row(tile, 0, mean);
  gather_by_row(tile, 1, std);
  for (int64_t row = 0; row < local.patch.rows; row++) {
    const dlrand_normal32 law =
        dlrand_prepare_normal32(dlrand_splat_f32(mean[row]), dlrand_splat_f32(std[row]), format);
    put_row(&local, row, scale, &law, normals, format);
  }
}

static void fill_by_rows(const struct tile *tile) {
  tile_words normals;
  draw_normals(&tile->span, DLRAND_DOMAIN_BASE, false, normals.at);
  switch (tile->plan->out.format) {
    case DLRAND_FORMAT_F16: put_rows(tile, normals.at, DLRAND_FORMAT_F16); break;
    case DLRAND_FORMAT_BF16: put_rows(tile, normals.at, DLRAND_FORMAT_BF16); break;
    default: put_rows(tile, normals.at, DLRAND_FORMAT_F32); break;
  }
}

struct sampler ISA_SYMBOL(normal_sampler)(dlrand_type type) {
  struct sampler sampler = make_sampler(fill, type == DLRAND_FLOAT64 ? 1 : 2, true);
  if (type != DLRAND_FLOAT64) sampler.fill_by_rows = fill_by_rows;
  return sampler;
}
