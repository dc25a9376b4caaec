// Radii and angles take a pass each over the tile's words. Each pass is a chain of dependent
// operations, so a step does several vectors, which the compiler interleaves.
#include "../gather.h"
#include "blocks.h"

#include <dlrand/kernel/normal.h>

// Two vectors of words make a chain, and two groups a step.
enum { CHAINS = 4, CHAIN_WORDS = 2 * LANES, STEP_WORDS = CHAINS * CHAIN_WORDS };

// Draws whole steps, and returns how many words they have.
static int64_t draw_steps(const block_span *span, uint32_t domain, uint32_t *words) {
  draw_span(span, domain, words);
  const int64_t count = span_groups(span) * GROUP_WORDS;
  if (count % STEP_WORDS == 0) return count;
  memset(words + count, 0, GROUP_WORDS * sizeof *words);
  return count + GROUP_WORDS;
}

// Leaves alternate vectors of radii and angle words.
static void take_radii32(uint32_t *words, int64_t count) {
  for (uint32_t *step = words; step < words + count; step += STEP_WORDS) {
    UNROLL
    for (int64_t i = 0; i < STEP_WORDS; i += CHAIN_WORDS) {
      dlrand_vu32 pairs[2] = {load32(step + i), load32(step + i + LANES)};
      unzip32(pairs);
      store32(step + i, dlrand_bits32(dlrand_radius32(pairs[0])));
      store32(step + i + LANES, pairs[1]);
    }
  }
}

// The standard normals of the chain at `slot`, in slot order.
DLRAND_FN dlrand_pair32 standard32(const uint32_t *words, int64_t slot) {
  const dlrand_pair32 z =
      dlrand_box_muller32(dlrand_as_f32(load32(words + slot)), load32(words + slot + LANES));
  dlrand_vu32 ordered[2] = {dlrand_bits32(z.first), dlrand_bits32(z.second)};
  zip32(ordered);
  return (dlrand_pair32){dlrand_as_f32(ordered[0]), dlrand_as_f32(ordered[1])};
}

DLRAND_FN void put32(char *values, int64_t slot, dlrand_pair32 z, dlrand_normal32 first,
                     dlrand_normal32 second, dlrand_format format) {
  store_floats(values, slot, dlrand_scale_normal32(z.first, first, format),
               dlrand_scale_normal32(z.second, second, format), format);
}

DLRAND_FN void fill32(const tile *piece, dlrand_format format) {
  tile_words words;
  const int64_t slots = draw_steps(&piece->span, DLRAND_DOMAIN_PLAIN, words.at);
  take_radii32(words.at, slots);
  char *values = piece->values;
  if (piece->params_vary) {
    VECTOR_ALIGNED float mean[TILE_SLOTS], std[TILE_SLOTS];
    gather_f32(piece, 0, mean);
    gather_f32(piece, 1, std);
    for (int64_t slot = 0; slot < slots; slot += CHAIN_WORDS)
      put32(values, slot, standard32(words.at, slot),
            dlrand_prepare_normal32(load_f32(mean + slot), load_f32(std + slot), format),
            dlrand_prepare_normal32(load_f32(mean + slot + LANES), load_f32(std + slot + LANES),
                                    format),
            format);
    return;
  }
  const dlrand_normal32 law =
      dlrand_prepare_normal32(dlrand_splat_f32((float)tile_real(piece, 0)),
                              dlrand_splat_f32((float)tile_real(piece, 1)), format);
  for (int64_t slot = 0; slot < slots; slot += STEP_WORDS) {
    dlrand_pair32 z[CHAINS]; // All loads come first, or a store would hold the next chain back.
    UNROLL
    for (int64_t i = 0; i < CHAINS; i++) z[i] = standard32(words.at, slot + i * CHAIN_WORDS);
    UNROLL
    for (int64_t i = 0; i < CHAINS; i++)
      put32(values, slot + i * CHAIN_WORDS, z[i], law, law, format);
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

static void take_radii64(uint32_t *words, int64_t count) {
  for (uint32_t *step = words; step < words + count; step += STEP_WORDS) {
    UNROLL
    for (int64_t i = 0; i < STEP_WORDS; i += 4L * LONG_LANES) {
      uint32_t *at = step + i;
      dlrand_vu64 pairs[2] = {load_longs(at), load_longs(at + 2L * LONG_LANES)};
      unzip64(pairs);
      store64(at, dlrand_bits64(dlrand_radius64(pairs[0])));
      store64(at + 2L * LONG_LANES, pairs[1]);
    }
  }
}

DLRAND_FN dlrand_pair64 standard64(const uint32_t *words, int64_t slot) {
  const dlrand_pair64 z = dlrand_box_muller64(dlrand_as_f64(load64(words + 2 * slot)),
                                              load64(words + 2 * (slot + LONG_LANES)));
  dlrand_vu64 ordered[2] = {dlrand_bits64(z.first), dlrand_bits64(z.second)};
  zip64(ordered);
  return (dlrand_pair64){dlrand_as_f64(ordered[0]), dlrand_as_f64(ordered[1])};
}

DLRAND_FN void put64(char *values, int64_t slot, dlrand_pair64 z, dlrand_normal64 first,
                     dlrand_normal64 second) {
  store64(values + 8 * slot, dlrand_bits64(dlrand_scale_normal64(z.first, first)));
  store64(values + 8 * (slot + LONG_LANES), dlrand_bits64(dlrand_scale_normal64(z.second, second)));
}

static void fill_float64(const tile *piece) {
  enum { CHAIN_SLOTS = 2 * LONG_LANES, STEP_CHAINS = STEP_WORDS / 2 / CHAIN_SLOTS };
  tile_words words;
  const int64_t slots = draw_steps(&piece->span, DLRAND_DOMAIN_PLAIN, words.at) / 2;
  take_radii64(words.at, 2 * slots);
  char *values = piece->values;
  if (piece->params_vary) {
    VECTOR_ALIGNED double mean[TILE_SLOTS / 2], std[TILE_SLOTS / 2];
    gather_f64(piece, 0, mean);
    gather_f64(piece, 1, std);
    for (int64_t slot = 0; slot < slots; slot += CHAIN_SLOTS)
      put64(values, slot, standard64(words.at, slot),
            dlrand_prepare_normal64(load_f64(mean + slot), load_f64(std + slot)),
            dlrand_prepare_normal64(load_f64(mean + slot + LONG_LANES),
                                    load_f64(std + slot + LONG_LANES)));
    return;
  }
  const dlrand_normal64 law = dlrand_prepare_normal64(dlrand_splat_f64(tile_real(piece, 0)),
                                                      dlrand_splat_f64(tile_real(piece, 1)));
  for (int64_t slot = 0; slot < slots; slot += STEP_WORDS / 2) {
    dlrand_pair64 z[STEP_CHAINS];
    UNROLL
    for (int64_t i = 0; i < STEP_CHAINS; i++) z[i] = standard64(words.at, slot + i * CHAIN_SLOTS);
    UNROLL
    for (int64_t i = 0; i < STEP_CHAINS; i++) put64(values, slot + i * CHAIN_SLOTS, z[i], law, law);
  }
}

void draw_normals(const block_span *span, uint32_t domain, bool wide, uint32_t *normals) {
  const int64_t count = draw_steps(span, domain, normals);
  if (wide) {
    take_radii64(normals, count);
    for (int64_t slot = 0; slot < count / 2; slot += 2L * LONG_LANES) {
      const dlrand_pair64 z = standard64(normals, slot);
      store_f64(normals + 2 * slot, z.first);
      store_f64(normals + 2 * (slot + LONG_LANES), z.second);
    }
    return;
  }
  take_radii32(normals, count);
  for (uint32_t *step = normals; step < normals + count; step += STEP_WORDS) {
    dlrand_pair32 z[CHAINS];
    UNROLL
    for (int64_t i = 0; i < CHAINS; i++) z[i] = standard32(step, i * CHAIN_WORDS);
    UNROLL
    for (int64_t i = 0; i < CHAINS; i++)
      store_floats((char *)step, i * CHAIN_WORDS, z[i].first, z[i].second, DLRAND_FORMAT_F32);
  }
}

sampler PATH_SYMBOL(normal_sampler)(dlrand_type type) {
  switch (type) {
    case DLRAND_FLOAT16: return make_sampler(fill_float16, 2, false);
    case DLRAND_BFLOAT16: return make_sampler(fill_bfloat16, 2, false);
    case DLRAND_FLOAT32: return make_sampler(fill_float32, 2, false);
    default: return make_sampler(fill_float64, 1, false);
  }
}
