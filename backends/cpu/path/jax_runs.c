// threefry's commonest draws, straight from a run's counters to the output.
#include "threefry.h"

#define FLOAT32 ((dlrand_rounding){DLRAND_FORMAT_F32, false})

// The last step may overlap the one before.
DLRAND_FN int64_t step_start(const block_span *run, int64_t next) {
  return at_most(next, run->blocks - SLICE_STEP);
}

DLRAND_FN void draw_step(const block_span *run, int64_t first, dlrand_vu32 words[SLICE_VECTORS]) {
  const dlrand_vu32 high = dlrand_splat_u32((uint32_t)((run->first.counter ^ run->counter_xor) >> 32));
  dlrand_vu32 low = lane_numbers() + (uint32_t)(run->first.counter + (uint64_t)first);
  dlrand_words keys[SLICE_VECTORS], x[SLICE_VECTORS];
  UNROLL
  for (int v = 0; v < SLICE_VECTORS; v++, low += (uint32_t)LANES) {
    keys[v] = splat_key(run->first.seed);
    x[v] = (dlrand_words){high, low ^ (uint32_t)run->counter_xor};
  }
  encrypt_step(keys, x);
  UNROLL
  for (int v = 0; v < SLICE_VECTORS; v++) words[v] = x[v].first ^ x[v].second;
}

DLRAND_FN void stream(block_span run, bool as_units, char *values) {
  for (int64_t next = 0; next < run.blocks; next += SLICE_STEP) {
    const int64_t first = step_start(&run, next);
    dlrand_vu32 words[SLICE_VECTORS];
    draw_step(&run, first, words);
    prefetch_ahead(values + 4 * first, sizeof words);
    UNROLL
    for (int64_t v = 0; v < SLICE_VECTORS; v++)
      store32(values + 4 * (first + v * LANES),
              as_units ? dlrand_bits32(dlrand_top_unit32(words[v], FLOAT32)) : words[v]);
  }
}

void stream_words(const block_span *run, char *words) {
  stream(*run, false, words);
}

void stream_units(const block_span *run, char *values) {
  stream(*run, true, values);
}

// dlrand_signed_unit32 of a word's unit. That is exact, so one operation gives it.
DLRAND_FN dlrand_vf32 signed_unit(dlrand_vu32 word) {
  return dlrand_fma32(dlrand_f32_from_i32(word >> 9), dlrand_splat_f32(0x1p-22F),
                      dlrand_splat_f32(-0x1.fffffep-1F));
}

// The cipher has no multiplications and the transform little else, so each step draws the next
// one's words, and the compiler interleaves the two.
void stream_normals(const block_span *given, char *values) {
  const block_span run = *given;
  dlrand_vu32 words[SLICE_VECTORS];
  draw_step(&run, 0, words);
  for (int64_t next = 0; next < run.blocks; next += SLICE_STEP) {
    dlrand_vf32 u[SLICE_VECTORS], depth[SLICE_VECTORS], deepest = dlrand_splat_f32(0);
    char *to = values + 4 * step_start(&run, next);
    prefetch_ahead(to, sizeof u);
    UNROLL
    for (int v = 0; v < SLICE_VECTORS; v++) u[v] = signed_unit(words[v]);
    draw_step(&run, step_start(&run, next + SLICE_STEP), words);
    UNROLL
    for (size_t v = 0; v < SLICE_VECTORS; v++) {
      depth[v] = dlrand_jax_depth32(u[v]);
      deepest = dlrand_max32(deepest, depth[v]);
      const dlrand_vf32 middle = dlrand_giles_middle32(depth[v] - dlrand_splat_f32(2.5F));
      store_f32(to + v * sizeof *u, dlrand_times_root_two32(dlrand_mul32(u[v], middle), FLOAT32));
    }
    UNROLL
    for (int v = 0; v < SLICE_VECTORS; v++) words[v] = opaque(words[v]);
    if (!dlrand_any32(dlrand_at_most_f32(dlrand_splat_f32(5), deepest))) continue;
    UNROLL
    for (size_t v = 0; v < SLICE_VECTORS; v++)
      if (dlrand_any32(dlrand_at_most_f32(dlrand_splat_f32(5), depth[v])))
        store_f32(to + v * sizeof *u, dlrand_jax_normal32(u[v], depth[v], FLOAT32));
  }
}
