// A tile is the part of a patch that fits the L1 cache. Samplers see it as one array of whole
// blocks, whatever the layout: block b gives the values of E consecutive *slots* from b * E on.
// Slots that belong to no element are computed and dropped, so tails and short rows stay in
// vectors.
#pragma once

#include "plan.h"
#include "span.h"

enum {
  TILE_BLOCKS = 512,
  TILE_SLOTS = 2048,
  TILE_VALUE_BYTES = 16384,
  TILE_GRAIN = 32, // Blocks. No sampler works in larger steps, so arrays are padded to this.
  LONG_ROW = 32,   // Elements.
};

struct tile {
  const struct plan *plan;
  struct patch patch;
  block_span span;
  int64_t row_slots;
  bool params_vary; // If not, the first element's parameters hold for all.
  char *values;     // A value for each slot, in the output's dtype, at any alignment.
};

struct sampler {
  void (*fill)(const struct tile *tile);
  int lane_shift;
  // It needs no buffer for a run with fixed parameters, so such a tile may be any length.
  bool streams;
  int64_t most_blocks; // In any other tile.
  int64_t block_cost;  // In units of a basic op's block, or 0 for the usual cost of its family.
  // NULL, or what fills a tile of long rows, each dense in the output and with one set of
  // parameters. `values` is then the output's first element, and it writes only the elements.
  void (*fill_by_rows)(const struct tile *tile);
  // NULL, or what may fill a whole patch with fixed parameters, whose counters differ from
  // `span.first` only in the low word. `values` is the output's first element. It says whether it
  // did.
  bool (*fill_masked_patch)(const struct tile *tile);
  // NULL, or what may stand in for fill_patches, for all of a plan's patches or for none. It deals
  // the elements among them as it likes, and says whether it did.
  bool (*fill_share)(const struct plan *plan, int64_t first, int64_t end);
  // NULL, or what gives the plan its `prepared`.
  dlrand_block (*prepare)(const dlrand_request *request);
};

// Writes every element of the patches from `first` up to `end`, a tile at a time.
void fill_patches(const struct plan *plan, const struct sampler *sampler, int64_t first,
                  int64_t end);

// Copies a tile's values from their slots to the output.
void scatter(const struct tile *tile);

static inline struct sampler make_sampler(void (*fill)(const struct tile *tile), int lane_shift,
                                          bool streams) {
  const int64_t most = TILE_SLOTS >> lane_shift;
  return (struct sampler){.fill = fill,
                          .lane_shift = lane_shift,
                          .streams = streams,
                          .most_blocks = most < TILE_BLOCKS ? most : TILE_BLOCKS};
}

// Up to `most` blocks of a tile that is one run, from block `first` on.
static inline struct tile tile_part(const struct tile *tile, int64_t first, int64_t most) {
  const int64_t slot = first << tile->plan->lane_shift;
  struct tile part = *tile;
  part.span = span_part(&tile->span, first, most);
  part.patch.length = part.row_slots = part.span.blocks << tile->plan->lane_shift;
  if (first) advance(&part.patch.start, &tile->plan->along, slot);
  part.values += slot * tile->plan->value_bytes;
  return part;
}

// For a sampler that streams only some parameters: fills any tile with `fill`, which takes at most
// `most_blocks`. The sampler's other tiles must be no longer.
static inline void fill_in_parts(const struct tile *tile, int64_t most_blocks,
                                 void (*fill)(const struct tile *tile)) {
  if (tile->span.blocks <= most_blocks) {
    fill(tile);
    return;
  }
  for (int64_t first = 0; first < tile->span.blocks; first += most_blocks) {
    const struct tile part = tile_part(tile, first, most_blocks);
    fill(&part);
  }
}

// The slot of a row's first element.
static inline int64_t tile_row_slot(const struct tile *tile, int64_t row) {
  const int64_t index = tile->patch.start.at[AT_INDEX] + row * tile->plan->across.step.at[AT_INDEX];
  return row * tile->row_slots + (index & ((1 << tile->plan->lane_shift) - 1));
}

static inline int64_t tile_padded_slots(const struct tile *tile) {
  return ((tile->span.blocks + TILE_GRAIN - 1) & -TILE_GRAIN) << tile->plan->lane_shift;
}
