// The cipher has no multiplications and the transform little else, so the next step's words are
// drawn between this one's stages.
#include "ciphers/threefry_runs.h"

// dlrand_signed_unit32 of a word's unit. That is exact, so one operation gives it.
DLRAND_FN dlrand_vf32 signed_unit(dlrand_vu32 word) {
  return dlrand_fma32(dlrand_f32_from_i32(word >> 9), dlrand_splat_f32(0x1p-22F),
                      dlrand_splat_f32(-0x1.fffffep-1F));
}

// A vector of normals on its way through dlrand_jax_normal32. Its depth is kept negated.
typedef struct chain {
  dlrand_vf32 u, minus_square, ratio, minus_depth;
} chain;

// There is a stage for each step of the cipher. The last is right only outside the tail.
DLRAND_FN void advance_chain(chain *c, uint32_t stage, dlrand_vu32 word, char *to) {
  switch (stage) {
    case 0:
      c->u = signed_unit(word);
      c->minus_square = dlrand_fma32(-c->u, c->u, dlrand_splat_f32(-0.0F));
      break;
    case 1: c->ratio = dlrand_log1p_above32(c->minus_square); break;
    case 2: c->ratio = dlrand_div32(c->ratio, dlrand_log1p_below32(c->minus_square)); break;
    case 3: c->minus_depth = dlrand_jax_log32(c->minus_square + 1); break;
    case 4:
      c->minus_depth =
          dlrand_pick32(dlrand_at_most_f32(c->minus_square, -dlrand_log1p_reach32()),
                        c->minus_depth, dlrand_log1p_of_ratio32(c->minus_square, c->ratio));
      break;
    default:
      store_f32(
          to, dlrand_times_root_two32(
                  dlrand_mul32(c->u, dlrand_giles_middle32(-2.5F - c->minus_depth)), JAX_FLOAT32));
      break;
  }
}

DLRAND_FN bool reaches_tail(dlrand_vf32 minus_depth) {
  return dlrand_any32(dlrand_at_most_f32(minus_depth, dlrand_splat_f32(-5)));
}

void stream_normals(const block_span *run, char *values) {
  const block_span local = *run; // So that no store can change it.
  dlrand_vu32 words[SLICE_VECTORS];
  dlrand_words x[SLICE_VECTORS];
  draw_blocks(&local, 0, SLICE_VECTORS, x);
  UNROLL
  for (int v = 0; v < SLICE_VECTORS; v++) words[v] = x[v].first ^ x[v].second;
  for (int64_t next = 0; next < local.blocks; next += SLICE_STEP) {
    chain chains[SLICE_VECTORS];
    char *to = values + 4 * step_start(&local, next);
    prefetch_ahead(to, sizeof words);
    list_counters(&local, step_start(&local, next + SLICE_STEP), SLICE_VECTORS, x);
    UNROLL
    for (uint32_t stage = 0; stage < DLRAND_THREEFRY_STEPS; stage++) {
      UNROLL
      for (size_t v = 0; v < SLICE_VECTORS; v++) {
        advance_counters(&local, stage, 1, x + v);
        advance_chain(chains + v, stage, words[v], to + v * sizeof *words);
      }
    }
    dlrand_vf32 least = chains[0].minus_depth;
    UNROLL
    for (int v = 0; v < SLICE_VECTORS; v++) {
      words[v] = opaque(x[v].first ^ x[v].second);
      if (v) least = dlrand_min32(least, chains[v].minus_depth);
    }
    if (!reaches_tail(least)) continue;
    UNROLL
    for (size_t v = 0; v < SLICE_VECTORS; v++)
      if (reaches_tail(chains[v].minus_depth))
        store_f32(to + v * sizeof *words,
                  dlrand_jax_normal32(chains[v].u, -chains[v].minus_depth, JAX_FLOAT32));
  }
}
