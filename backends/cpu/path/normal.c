// The transform is too long a chain of dependent operations for the processor to overlap with the
// next. So it is cut into passes over the tile's words, and a step of a pass does several vectors,
// which the compiler interleaves.
#include "../gather.h"
#include "blocks.h"

#include <dlrand/kernel/normal.h>

// Two vectors of words make a chain, and two groups a step.
enum { CHAINS = 4, CHAIN_WORDS = 2 * LANES, STEP_WORDS = CHAINS * CHAIN_WORDS };
enum { ANGLE_CHAINS = 2 }; // Each has two polynomials, so fewer fit the registers.

// Draws whole steps, and returns how many words they have.
static int64_t draw_steps(const block_span *span, uint32_t domain, uint32_t *words) {
  draw_span(span, domain, words);
  const int64_t count = span_groups(span) * GROUP_WORDS;
  if (count % STEP_WORDS == 0) return count;
  memset(words + count, 0, GROUP_WORDS * sizeof *words);
  return count + GROUP_WORDS;
}

// Leaves alternate vectors of the radii's logarithms and of angle words.
static void take_logs32(uint32_t *words, int64_t count) {
  VECTOR_ALIGNED float exponents[TILE_BLOCKS * 2];
  for (int64_t first = 0; first < count; first += STEP_WORDS) {
    UNROLL
    for (int64_t v = 0, i = first; v < CHAINS; v++, i += CHAIN_WORDS) {
      dlrand_vu32 pairs[2] = {load32(words + i), load32(words + i + LANES)};
      unzip32(pairs);
      const dlrand_reduced32 x = dlrand_reduce32(dlrand_radius_uniform32(pairs[0]));
      store_f32(words + i, x.f);
      store32(words + i + LANES, pairs[1]);
      store_f32(exponents + first / 2 + v * LANES, x.e);
    }
  }
  for (int64_t first = 0; first < count; first += STEP_WORDS) {
    dlrand_vf32 logs[CHAINS];
    UNROLL
    for (int64_t v = 0; v < CHAINS; v++)
      logs[v] = dlrand_log_reduced32((dlrand_reduced32){load_f32(exponents + first / 2 + v * LANES),
                                                        load_f32(words + first + v * CHAIN_WORDS)})
                    .value;
    UNROLL
    for (int64_t v = 0; v < CHAINS; v++) store_f32(words + first + v * CHAIN_WORDS, logs[v]);
  }
}

// The standard normals of the chain at `slot`, in slot order.
DLRAND_FN dlrand_pair32 standard32(const uint32_t *words, int64_t slot) {
  const dlrand_pair32 z = dlrand_box_muller32(dlrand_radius_of_log32(load_f32(words + slot)),
                                              load32(words + slot + LANES));
  dlrand_vu32 ordered[2] = {dlrand_bits32(z.first), dlrand_bits32(z.second)};
  zip32(ordered);
  return (dlrand_pair32){dlrand_as_f32(ordered[0]), dlrand_as_f32(ordered[1])};
}

DLRAND_FN void put32(char *values, int64_t slot, dlrand_pair32 z, dlrand_normal32 first,
                     dlrand_normal32 second, dlrand_format format) {
  store_floats(values, slot, dlrand_scale_normal32(z.first, first, format),
               dlrand_scale_normal32(z.second, second, format), format);
}

// Whether the parameters are good, and no value needs to be kept within any format's range. A
// standard normal is within 10 of 0.
static bool is_tame(double mean, double std) {
  return std >= 0 && fabs(mean) + 10 * std <= 65000;
}

DLRAND_FN void put_fixed32(char *values, int64_t slots, const uint32_t *words, dlrand_normal32 law,
                           bool tame, dlrand_format format) {
  for (int64_t slot = 0; slot < slots; slot += (int64_t)ANGLE_CHAINS * CHAIN_WORDS) {
    dlrand_pair32
        z[ANGLE_CHAINS]; // All loads come first, or a store would hold the next chain back.
    UNROLL
    for (int64_t i = 0; i < ANGLE_CHAINS; i++) z[i] = standard32(words, slot + i * CHAIN_WORDS);
    UNROLL
    for (int64_t i = 0; i < ANGLE_CHAINS; i++) {
      if (tame)
        store_floats(values, slot + i * CHAIN_WORDS, dlrand_fma32(z[i].first, law.std, law.mean),
                     dlrand_fma32(z[i].second, law.std, law.mean), format);
      else
        put32(values, slot + i * CHAIN_WORDS, z[i], law, law, format);
    }
  }
}

DLRAND_FN void fill32(const tile *piece, dlrand_format format) {
  tile_words words;
  const int64_t slots = draw_steps(&piece->span, DLRAND_DOMAIN_PLAIN, words.at);
  take_logs32(words.at, slots);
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
  const float mean = (float)tile_real(piece, 0), std = (float)tile_real(piece, 1);
  const dlrand_normal32 law =
      dlrand_prepare_normal32(dlrand_splat_f32(mean), dlrand_splat_f32(std), format);
  if (is_tame(mean, std))
    put_fixed32(values, slots, words.at, law, true, format);
  else
    put_fixed32(values, slots, words.at, law, false, format);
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

static void take_logs64(uint32_t *words, int64_t count) {
  enum { VECTOR_WORDS = 2 * LONG_LANES, VECTORS = STEP_WORDS / VECTOR_WORDS / 2 };
  VECTOR_ALIGNED uint32_t aside[TILE_BLOCKS * 4]; // Alternate vectors of exponents and quotients.
  for (int64_t first = 0; first < count; first += STEP_WORDS) {
    UNROLL
    for (int64_t v = 0, i = first; v < VECTORS; v++, i += 2L * VECTOR_WORDS) {
      dlrand_vu64 pairs[2] = {load64(words + i), load64(words + i + VECTOR_WORDS)};
      unzip64(pairs);
      const dlrand_reduced64 x = dlrand_reduce64(dlrand_radius_uniform64(swap_halves(pairs[0])));
      store_f64(words + i, x.f);
      store64(words + i + VECTOR_WORDS, swap_halves(pairs[1]));
      store_f64(aside + i, x.e);
      store_f64(aside + i + VECTOR_WORDS, dlrand_log_quotient64(x.f));
    }
  }
  for (int64_t first = 0; first < count; first += STEP_WORDS) {
    dlrand_vf64 logs[VECTORS];
    UNROLL
    for (int64_t v = 0, i = first; v < VECTORS; v++, i += 2L * VECTOR_WORDS)
      logs[v] =
          dlrand_log_from_quotient64((dlrand_reduced64){load_f64(aside + i), load_f64(words + i)},
                                     load_f64(aside + i + VECTOR_WORDS))
              .value;
    UNROLL
    for (int64_t v = 0; v < VECTORS; v++) store_f64(words + first + 2 * v * VECTOR_WORDS, logs[v]);
  }
}

DLRAND_FN dlrand_pair64 standard64(const uint32_t *words, int64_t slot) {
  const dlrand_pair64 z = dlrand_box_muller64(dlrand_radius_of_log64(load_f64(words + 2 * slot)),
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

enum { CHAIN_SLOTS = 2 * LONG_LANES, STEP_CHAINS = ANGLE_CHAINS * CHAIN_WORDS / 2 / CHAIN_SLOTS };

DLRAND_FN void put_fixed64(char *values, int64_t slots, const uint32_t *words, dlrand_normal64 law,
                           bool tame) {
  for (int64_t first = 0; first < slots; first += (int64_t)STEP_CHAINS * CHAIN_SLOTS) {
    dlrand_pair64 z[STEP_CHAINS];
    UNROLL
    for (int64_t i = 0; i < STEP_CHAINS; i++) z[i] = standard64(words, first + i * CHAIN_SLOTS);
    UNROLL
    for (int64_t i = 0, slot = first; i < STEP_CHAINS; i++, slot += CHAIN_SLOTS) {
      if (tame) {
        store_f64(values + 8 * slot, dlrand_fma64(z[i].first, law.std, law.mean));
        store_f64(values + 8 * (slot + LONG_LANES), dlrand_fma64(z[i].second, law.std, law.mean));
      } else {
        put64(values, slot, z[i], law, law);
      }
    }
  }
}

static void fill_float64(const tile *piece) {
  tile_words words;
  const int64_t slots = draw_steps(&piece->span, DLRAND_DOMAIN_PLAIN, words.at) / 2;
  take_logs64(words.at, 2 * slots);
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
  const double mean = tile_real(piece, 0), std = tile_real(piece, 1);
  const dlrand_normal64 law =
      dlrand_prepare_normal64(dlrand_splat_f64(mean), dlrand_splat_f64(std));
  if (is_tame(mean, std))
    put_fixed64(values, slots, words.at, law, true);
  else
    put_fixed64(values, slots, words.at, law, false);
}

void draw_normals(const block_span *span, uint32_t domain, bool wide, uint32_t *normals) {
  const int64_t count = draw_steps(span, domain, normals);
  if (wide) {
    take_logs64(normals, count);
    for (int64_t slot = 0; slot < count / 2; slot += 2L * LONG_LANES) {
      const dlrand_pair64 z = standard64(normals, slot);
      store_f64(normals + 2 * slot, z.first);
      store_f64(normals + 2 * (slot + LONG_LANES), z.second);
    }
    return;
  }
  take_logs32(normals, count);
  for (uint32_t *step = normals; step < normals + count;
       step += (int64_t)ANGLE_CHAINS * CHAIN_WORDS) {
    dlrand_pair32 z[ANGLE_CHAINS];
    UNROLL
    for (int64_t i = 0; i < ANGLE_CHAINS; i++) z[i] = standard32(step, i * CHAIN_WORDS);
    UNROLL
    for (int64_t i = 0; i < ANGLE_CHAINS; i++)
      store_floats((char *)step, i * CHAIN_WORDS, z[i].first, z[i].second, DLRAND_FORMAT_F32);
  }
}

sampler PATH_SYMBOL(normal_sampler)(dlrand_type type) {
  switch (type) {
    case DLRAND_FLOAT16: return with_rows(make_sampler(fill_float16, 2, false));
    case DLRAND_BFLOAT16: return with_rows(make_sampler(fill_bfloat16, 2, false));
    case DLRAND_FLOAT32: return with_rows(make_sampler(fill_float32, 2, false));
    default: return make_sampler(fill_float64, 1, false);
  }
}
