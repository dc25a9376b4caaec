// A tile is the piece of a patch that fits the L1 cache. Samplers see it as a plain array of whole
// blocks, whatever the layout: block b gives the values of E consecutive *slots* from b * E on.
// Slots that belong to no element are computed and dropped, so tails and short rows stay in
// vectors.
#ifndef DLRAND_CPU_TILE_H
#define DLRAND_CPU_TILE_H

#include "plan.h"

enum {
  TILE_BLOCKS = 512,
  TILE_SLOTS = 2048,
  TILE_VALUE_BYTES = 16384,
  TILE_GRAIN = 32, // Blocks. No sampler works in larger steps, so arrays are padded to this.
};

#define VECTOR_ALIGNED _Alignas(64)

typedef struct block_address {
  uint64_t seed, counter;
} block_address;

typedef struct tile {
  const plan *layout;
  patch area;
  int64_t blocks, row_slots;
  // A run is consecutive blocks from `first`, with no carry out of the low counter word. Otherwise
  // `addresses` lists them.
  bool is_run;
  block_address first;
  block_address *addresses;
  bool params_vary; // If not, the first element's parameters hold for all.
  char *values;     // A value for each slot, in the output's dtype, at any alignment.
} tile;

typedef struct sampler {
  void (*fill)(const tile *piece);
  int lane_shift;
  // It needs no buffer for a run with fixed parameters, so such a tile may be any length.
  bool streams;
} sampler;

void fill_patch(const plan *layout, const sampler *method, patch area);

// The slot of a row's first element.
static inline int64_t tile_row_slot(const tile *piece, int64_t row) {
  const int64_t index =
      piece->area.start.at[AT_INDEX] + row * piece->layout->across.step.at[AT_INDEX];
  return row * piece->row_slots + (index & ((1 << piece->layout->lane_shift) - 1));
}

static inline int64_t tile_padded_slots(const tile *piece) {
  return ((piece->blocks + TILE_GRAIN - 1) & -TILE_GRAIN) << piece->layout->lane_shift;
}

static inline block_address tile_address(const tile *piece, int64_t block) {
  if (!piece->is_run) return piece->addresses[block];
  return (block_address){piece->first.seed, piece->first.counter + (uint64_t)block};
}

static inline uint64_t tile_counter_high(const tile *piece, uint32_t attempt, uint32_t domain) {
  return dlrand_counter_high(attempt, domain, piece->layout->request->counter_xor);
}

// The bytes of one slot's value.
static inline int64_t value_bytes(const dlrand_request *request) {
  return dlrand_describe_op(request->op)->writes_keys ? (int64_t)sizeof(dlrand_block)
                                                      : dlrand_element_bytes(request->out);
}

#endif
