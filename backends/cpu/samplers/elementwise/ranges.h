// Gathering randint's bounds, by the rule of any generator.
#pragma once

#include "engine/gather.h"

// The bounds as the kernel takes them, in the width of its words. If they do not vary, only
// the first TILE_GRAIN entries are filled.
typedef union word_array {
  VECTOR_ALIGNED uint32_t u32[TILE_SLOTS];
  uint64_t u64[TILE_SLOTS / 2];
} word_array;

typedef struct ranges {
  word_array low, size, reciprocal;
} ranges;

typedef enum range_rule {
  RANGE_CHECKED,    // Bad bounds give the marker.
  RANGE_CLIPPED,    // As in JAX.
  RANGE_WRAPPED,    // As in Nx.
  RANGE_POPULATION, // From 0 to below the first parameter, which is a scalar.
} range_rule;

void gather_ranges(const struct tile *tile, range_rule rule, bool wide, ranges *slots);
