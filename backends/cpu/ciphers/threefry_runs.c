#include "threefry_runs.h"

// A round's two instructions wait for the round before, so it takes many vectors to fill the units.
enum { MOST_VECTORS = LANES == 16 ? 8 : LANES == 8 ? 6 : SLICE_VECTORS };
enum { MOST_SLOTS = MOST_VECTORS * LANES };

DLRAND_FN void put_vectors(const block_span *run, int64_t first, int count, bool as_units,
                           char *values) {
  dlrand_words x[MOST_VECTORS];
  draw_blocks(run, first, count, x);
  prefetch_ahead(values + 4 * first, (size_t)count * sizeof(dlrand_vu32));
  UNROLL
  for (int64_t v = 0; v < count; v++) {
    const dlrand_vu32 word = x[v].first ^ x[v].second;
    store32(values + 4 * (first + v * LANES),
            as_units ? dlrand_bits32(dlrand_top_unit32(word, JAX_FLOAT32)) : word);
  }
}

DLRAND_FN void stream(block_span run, bool as_units, char *values) {
  int64_t next = 0;
  for (; LANES >= 8 && next + MOST_SLOTS <= run.blocks; next += MOST_SLOTS)
    put_vectors(&run, next, MOST_VECTORS, as_units, values);
  for (; next < run.blocks; next += SLICE_STEP)
    put_vectors(&run, step_start(&run, next), SLICE_VECTORS, as_units, values);
}

void stream_words(const block_span *run, char *words) {
  stream(*run, false, words);
}

void stream_units(const block_span *run, char *values) {
  stream(*run, true, values);
}

DLRAND_FN void put_nx_vectors(const block_span *run, int64_t first, int count, uint32_t total,
                              float *lower, float *upper) {
  const dlrand_rounding to = {DLRAND_FORMAT_F32, true};
  const dlrand_words mask = splat_key(run->counter_xor);
  dlrand_words x[MOST_VECTORS];
  UNROLL
  for (int v = 0; v < count; v++) {
    const uint32_t place = (uint32_t)run->first.counter + (uint32_t)first + (uint32_t)v * LANES;
    x[v] = dlrand_nx_counter(lane_numbers() + place, total);
    x[v] = (dlrand_words){x[v].first ^ mask.second, x[v].second ^ mask.first};
  }
  UNROLL
  for (uint32_t step = 0; step < DLRAND_THREEFRY_STEPS; step++)
    advance_counters(run, step, count, x);
  UNROLL
  for (int64_t v = 0; v < count; v++) {
    store_f32(lower + first + v * LANES, dlrand_top_unit32(x[v].first, to));
    store_f32(upper + first + v * LANES, dlrand_top_unit32(x[v].second, to));
  }
}

void stream_nx_units(const block_span *run, uint32_t total, float *lower, float *upper) {
  const block_span local = *run; // So that no store can change it.
  int64_t next = 0;
  for (; LANES >= 8 && next + MOST_SLOTS <= local.blocks; next += MOST_SLOTS)
    put_nx_vectors(&local, next, MOST_VECTORS, total, lower, upper);
  for (; next < local.blocks; next += SLICE_STEP)
    put_nx_vectors(&local, step_start(&local, next), SLICE_VECTORS, total, lower, upper);
}
