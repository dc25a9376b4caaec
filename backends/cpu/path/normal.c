// Radii and angles take a pass each over the tile's words. Each pass is then a short chain, and the
// processor overlaps many of them.
#include "../gather.h"
#include "blocks.h"

#include <dlrand/kernel/normal.h>

// Leaves alternate vectors of radii and angle words.
static void draw_radii32(const tile *piece, tile_words *words) {
  draw_tile(piece, DLRAND_DOMAIN_PLAIN, words->at);
  const uint32_t *end = words->at + tile_groups(piece) * GROUP_WORDS;
  for (uint32_t *next = words->at; next < end; next += GROUP_WORDS) {
    UNROLL
    for (uint32_t *at = next; at < next + GROUP_WORDS; at += 2L * LANES) {
      dlrand_vu32 pairs[2] = {load32(at), load32(at + LANES)};
      unzip32(pairs);
      store32(at, dlrand_bits32(dlrand_radius32(pairs[0])));
      store32(at + LANES, pairs[1]);
    }
  }
}

// Writes two vectors from `slot` on, each with its own law.
DLRAND_FN void put32(char *values, int64_t slot, const tile_words *words, dlrand_normal32 first,
                     dlrand_normal32 second, dlrand_format format) {
  const dlrand_pair32 z = dlrand_box_muller32(dlrand_as_f32(load32(words->at + slot)),
                                              load32(words->at + slot + LANES));
  dlrand_vu32 ordered[2] = {dlrand_bits32(z.first), dlrand_bits32(z.second)};
  zip32(ordered);
  store_floats(values, slot, dlrand_scale_normal32(dlrand_as_f32(ordered[0]), first, format),
               dlrand_scale_normal32(dlrand_as_f32(ordered[1]), second, format), format);
}

DLRAND_FN void fill32(const tile *piece, dlrand_format format) {
  tile_words words;
  draw_radii32(piece, &words);
  char *values = piece->values;
  const int64_t slots = tile_groups(piece) * GROUP_WORDS;
  if (piece->params_vary) {
    VECTOR_ALIGNED float mean[TILE_SLOTS], std[TILE_SLOTS];
    gather_f32(piece, 0, mean);
    gather_f32(piece, 1, std);
    for (int64_t slot = 0; slot < slots; slot += 2L * LANES)
      put32(values, slot, &words,
            dlrand_prepare_normal32(load_f32(mean + slot), load_f32(std + slot), format),
            dlrand_prepare_normal32(load_f32(mean + slot + LANES), load_f32(std + slot + LANES),
                                    format),
            format);
    return;
  }
  const dlrand_normal32 law =
      dlrand_prepare_normal32(dlrand_splat_f32((float)tile_real(piece, 0)),
                              dlrand_splat_f32((float)tile_real(piece, 1)), format);
  for (int64_t slot = 0; slot < slots; slot += GROUP_WORDS) {
    put32(values, slot, &words, law, law, format);
    put32(values, slot + 2L * LANES, &words, law, law, format);
  }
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

static void draw_radii64(const tile *piece, tile_words *words) {
  draw_tile(piece, DLRAND_DOMAIN_PLAIN, words->at);
  const uint32_t *end = words->at + tile_groups(piece) * GROUP_WORDS;
  for (uint32_t *at = words->at; at < end; at += 4L * LONG_LANES) {
    dlrand_vu64 pairs[2] = {load_longs(at), load_longs(at + 2L * LONG_LANES)};
    unzip64(pairs);
    store64(at, dlrand_bits64(dlrand_radius64(pairs[0])));
    store64(at + 2L * LONG_LANES, pairs[1]);
  }
}

DLRAND_FN void put64(char *values, int64_t slot, const tile_words *words, dlrand_normal64 first,
                     dlrand_normal64 second) {
  const int64_t next = slot + LONG_LANES;
  const dlrand_pair64 z = dlrand_box_muller64(dlrand_as_f64(load64(words->at + 2 * slot)),
                                              load64(words->at + 2 * next));
  dlrand_vu64 ordered[2] = {dlrand_bits64(z.first), dlrand_bits64(z.second)};
  zip64(ordered);
  store64(values + 8 * slot,
          dlrand_bits64(dlrand_scale_normal64(dlrand_as_f64(ordered[0]), first)));
  store64(values + 8 * next,
          dlrand_bits64(dlrand_scale_normal64(dlrand_as_f64(ordered[1]), second)));
}

static void fill_float64(const tile *piece) {
  tile_words words;
  draw_radii64(piece, &words);
  char *values = piece->values;
  const int64_t slots = tile_groups(piece) * GROUP_WORDS / 2;
  if (piece->params_vary) {
    VECTOR_ALIGNED double mean[TILE_SLOTS / 2], std[TILE_SLOTS / 2];
    gather_f64(piece, 0, mean);
    gather_f64(piece, 1, std);
    for (int64_t slot = 0; slot < slots; slot += 2L * LONG_LANES)
      put64(values, slot, &words,
            dlrand_prepare_normal64(load_f64(mean + slot), load_f64(std + slot)),
            dlrand_prepare_normal64(load_f64(mean + slot + LONG_LANES),
                                    load_f64(std + slot + LONG_LANES)));
    return;
  }
  const dlrand_normal64 law = dlrand_prepare_normal64(dlrand_splat_f64(tile_real(piece, 0)),
                                                      dlrand_splat_f64(tile_real(piece, 1)));
  for (int64_t slot = 0; slot < slots; slot += 2L * LONG_LANES)
    put64(values, slot, &words, law, law);
}

sampler PATH_SYMBOL(normal_sampler)(dlrand_type type) {
  switch (type) {
    case DLRAND_FLOAT16: return (sampler){fill_float16, 2, false};
    case DLRAND_BFLOAT16: return (sampler){fill_bfloat16, 2, false};
    case DLRAND_FLOAT32: return (sampler){fill_float32, 2, false};
    default: return (sampler){fill_float64, 1, false};
  }
}
