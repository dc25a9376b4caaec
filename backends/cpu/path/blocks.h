// Computing blocks into memory. Both functions write whole groups, at any alignment.
#ifndef DLRAND_CPU_BLOCKS_H
#define DLRAND_CPU_BLOCKS_H

#include "path.h"

#define draw_listed PATH_SYMBOL(draw_listed)
#define draw_tile PATH_SYMBOL(draw_tile)

typedef struct tile_words {
  VECTOR_ALIGNED uint32_t at[4 * TILE_BLOCKS];
} tile_words;

// `addresses` can be read up to a multiple of TILE_GRAIN. `words` may be the same memory.
void draw_listed(const block_address *addresses, int64_t count, uint64_t counter_high, void *words);

// Attempt 0 of every block of the tile.
void draw_tile(const tile *piece, uint32_t domain, void *words);

#endif
