// threefry's commonest draws, straight from a run's counters to the output. A run has at
// least SLICE_STEP elements, and the output any alignment. Floats are float32, with the default
// parameters.
#pragma once

#include "engine/tile.h"
#include "simd/simd.h"

#include <dlrand/kernel/threefry.h>

#define stream_words ISA_SYMBOL(stream_words)
#define stream_units ISA_SYMBOL(stream_units)
#define stream_nx_units ISA_SYMBOL(stream_nx_units)
#define stream_normals ISA_SYMBOL(stream_normals)

#define JAX_FLOAT32 ((dlrand_rounding){DLRAND_FORMAT_F32, false})

enum { SLICE_VECTORS = LANES > 1 ? 4 : 2, SLICE_STEP = SLICE_VECTORS * LANES };

DLRAND_FN dlrand_vu32 lane_numbers(void) {
  uint32_t numbers[LANES];
  for (uint32_t i = 0; i < LANES; i++) numbers[i] = i;
  return load32(numbers);
}

DLRAND_FN dlrand_words splat_key(uint64_t key) {
  return (dlrand_words){dlrand_splat_u32((uint32_t)key), dlrand_splat_u32((uint32_t)(key >> 32))};
}

// Whether the span is a run whose counters' low words are consecutive.
static inline bool has_consecutive_counters(const block_span *span) {
  return span->is_run && !(uint32_t)span->counter_xor;
}

void stream_words(const block_span *run, char *words);
void stream_units(const block_span *run, char *values);
void stream_normals(const block_span *run, char *values);

// The units of both words of nx's blocks, in a list of `total` words. The run is of whole steps.
void stream_nx_units(const block_span *run, uint32_t total, float *lower, float *upper);

// The last step may overlap the one before.
DLRAND_FN int64_t step_start(const block_span *run, int64_t next) {
  return at_most(next, run->blocks - SLICE_STEP);
}

// `count` vectors of counters, from element `first` on.
DLRAND_FN void list_counters(const block_span *run, int64_t first, int count, dlrand_words *x) {
  const dlrand_vu32 high =
      dlrand_splat_u32((uint32_t)((run->first.counter ^ run->counter_xor) >> 32));
  const dlrand_vu32 start = dlrand_splat_u32((uint32_t)(run->first.counter + (uint64_t)first));
  UNROLL
  for (int v = 0; v < count; v++)
    x[v] = (dlrand_words){high, start + (lane_numbers() + (uint32_t)v * LANES)};
}

// Takes them through one step of the cipher, a round of all at a time.
DLRAND_FN void advance_counters(const block_span *run, uint32_t step, int count, dlrand_words *x) {
  UNROLL
  for (int round = 0; round < 4; round++) {
    UNROLL
    for (int v = 0; v < count; v++) x[v] = step ? dlrand_threefry_round(x[v], step, round) : x[v];
  }
  UNROLL
  for (int v = 0; v < count; v++)
    x[v] = dlrand_threefry_add_key(splat_key(run->first.seed), x[v], step);
}

DLRAND_FN void draw_blocks(const block_span *run, int64_t first, int count, dlrand_words *x) {
  list_counters(run, first, count, x);
  UNROLL
  for (uint32_t step = 0; step < DLRAND_THREEFRY_STEPS; step++)
    advance_counters(run, step, count, x);
}
