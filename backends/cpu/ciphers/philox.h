// Computing blocks into memory. Words are written in whole groups, at any alignment.
#ifndef DLRAND_CPU_CIPHERS_PHILOX_H
#define DLRAND_CPU_CIPHERS_PHILOX_H

#include "simd/simd.h"

#define draw_listed ISA_SYMBOL(draw_listed)
#define list_redraws ISA_SYMBOL(list_redraws)
#define draw_span ISA_SYMBOL(draw_span)
#define write_blocks ISA_SYMBOL(write_blocks)

typedef struct tile_words {
  VECTOR_ALIGNED uint32_t at[4 * TILE_BLOCKS];
} tile_words;

// `addresses` can be read up to a whole group. `words` may be the same memory.
void draw_listed(const block_address *addresses, int64_t count, uint64_t counter_high, void *words);

// Attempt 0 of every block of the span.
void draw_span(const block_span *span, uint32_t domain, void *words);

// The sampler whose values are the plain blocks themselves.
void write_blocks(const struct tile *tile);

// Storage for a list of blocks in either form.
typedef union block_list {
  VECTOR_ALIGNED block_address addresses[TILE_BLOCKS];
  uint32_t low_words[TILE_BLOCKS];
} block_list;

// A later attempt at the block of each of the span's `slots`, of which there are at most
// TILE_BLOCKS.
block_span list_redraws(const block_span *span, const uint16_t *slots, int64_t count,
                        int lane_shift, uint32_t attempt, block_list *storage);

#endif
