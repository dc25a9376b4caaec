// Cutting a patch into tiles, and finding each tile's blocks.
#include "tile.h"
#include "scatter.h"

#include <dlrand/values.h>

// From this many blocks on, a row repays the set-up of a run of its own.
enum { LONG_ROW_BLOCKS = 48 };

typedef struct workspace {
  VECTOR_ALIGNED block_address addresses[TILE_BLOCKS];
  VECTOR_ALIGNED char values[TILE_VALUE_BYTES];
} workspace;

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// Where keys are read from. A single key is a batch whose offsets are all 0.
typedef struct key_source {
  const char *base;
  int64_t word_step;
  int word_bits;
} key_source;

static key_source find_keys(const dlrand_request *request) {
  const DLTensor *keys = request->key_batch;
  if (!keys) return (key_source){(const char *)&request->key.words, sizeof(uint64_t), 64};
  return (key_source){dlrand_first_element(keys), dlrand_byte_stride(keys, keys->ndim - 1),
                      keys->dtype.bits};
}

static inline block_address load_address(key_source keys, int64_t offset, int64_t block) {
  const char *key = keys.base + offset;
  block_address address;
  if (keys.word_step * 8 == keys.word_bits)
    memcpy(&address, key, sizeof address);
  else
    address = (block_address){dlrand_load_key_word(key, keys.word_bits, keys.word_step, 0),
                              dlrand_load_key_word(key, keys.word_bits, keys.word_step, 1)};
  address.counter += (uint64_t)block;
  return address;
}

static void list_addresses(const tile *piece, key_source keys) {
  const int shift = piece->layout->lane_shift;
  const int64_t row_blocks = piece->row_slots >> shift, rows = piece->area.rows;
  const int64_t key = piece->area.start.at[AT_KEY], index = piece->area.start.at[AT_INDEX];
  const int64_t key_step = piece->layout->across.step.at[AT_KEY];
  const int64_t index_step = piece->layout->across.step.at[AT_INDEX];
  block_address *next = piece->addresses;
  for (int64_t row = 0; row < rows; row++) {
    block_address address =
        load_address(keys, key + row * key_step, (index + row * index_step) >> shift);
    *next++ = address;
    for (int64_t block = 1; block < row_blocks; block++) {
      address.counter++;
      *next++ = address;
    }
  }
  memset(next, 0, (size_t)(-piece->blocks & (TILE_GRAIN - 1)) * sizeof *next);
}

static bool params_move(const plan *layout, const plan_axis *direction) {
  for (uint32_t i = 0; i < layout->request->param_count; i++)
    if (direction->step.at[AT_PARAM + i]) return true;
  return false;
}

static bool carries(block_address first, int64_t blocks) {
  return ((first.counter & UINT32_MAX) + (uint64_t)blocks - 1) >> 32;
}

// Whether the slots are exactly the output's memory, so that a sampler can write there.
static bool is_direct(const tile *piece, int64_t bytes) {
  const plan *layout = piece->layout;
  return piece->blocks % TILE_GRAIN == 0 && piece->area.length == piece->row_slots &&
         (piece->area.length == 1 || layout->along.step.at[AT_OUT] == bytes) &&
         (piece->area.rows == 1 || layout->across.step.at[AT_OUT] == bytes * piece->row_slots) &&
         has_packed_values(layout->request);
}

static void fill_tile(const plan *layout, const sampler *method, const patch *area,
                      int64_t row_blocks, workspace *space) {
  const dlrand_request *request = layout->request;
  const key_source keys = find_keys(request);
  tile piece = {
      .layout = layout,
      .area = *area,
      .blocks = area->rows * row_blocks,
      .row_slots = row_blocks << layout->lane_shift,
      .first = load_address(keys, area->start.at[AT_KEY],
                            area->start.at[AT_INDEX] >> layout->lane_shift),
      .addresses = space->addresses,
      .params_vary = params_move(layout, &layout->along) ||
                     (area->rows > 1 && params_move(layout, &layout->across)),
  };
  piece.is_run = area->rows == 1 && !carries(piece.first, piece.blocks);
  if (!piece.is_run) list_addresses(&piece, keys);
  const bool direct = is_direct(&piece, value_bytes(request));
  piece.values =
      direct ? dlrand_first_element(request->out) + area->start.at[AT_OUT] : space->values;
  method->fill(&piece);
  if (!direct) scatter(&piece);
}

static int64_t tile_capacity(const plan *layout) {
  return smaller(TILE_BLOCKS, TILE_SLOTS >> layout->lane_shift);
}

// How many of a row's first blocks can go straight to the output as one tile of any length.
static int64_t streamed_blocks(const plan *layout, const sampler *method, const patch *row) {
  const int shift = layout->lane_shift;
  const int64_t index = row->start.at[AT_INDEX], blocks = row->length >> shift & -TILE_GRAIN;
  if (!method->streams || blocks <= TILE_BLOCKS || index & ((1 << shift) - 1) ||
      layout->along.step.at[AT_OUT] != value_bytes(layout->request) ||
      !has_packed_values(layout->request) || params_move(layout, &layout->along))
    return 0;
  const key_source keys = find_keys(layout->request);
  return carries(load_address(keys, row->start.at[AT_KEY], index >> shift), blocks) ? 0 : blocks;
}

static void fill_row(const plan *layout, const sampler *method, patch row, workspace *space) {
  const int shift = layout->lane_shift;
  const int64_t last_lane = (1 << shift) - 1, streamed = streamed_blocks(layout, method, &row);
  int64_t remaining = row.length, room = streamed ? streamed : tile_capacity(layout);
  for (;; room = tile_capacity(layout)) {
    const int64_t skip = row.start.at[AT_INDEX] & last_lane;
    row.length = smaller(remaining, (room << shift) - skip);
    fill_tile(layout, method, &row, (skip + row.length + last_lane) >> shift, space);
    remaining -= row.length;
    if (!remaining) return;
    advance(&row.start, &layout->along, row.length);
  }
}

void fill_patch(const plan *layout, const sampler *method, patch area) {
  workspace space;
  const int64_t row_blocks = plan_row_blocks(layout, area.start.at[AT_INDEX], area.length);
  const bool row_by_row = area.rows == 1 || row_blocks > tile_capacity(layout) / 2 ||
                          (row_blocks >= LONG_ROW_BLOCKS && !is_transposed(layout));
  int64_t tile_rows = row_by_row ? 1 : tile_capacity(layout) / row_blocks;
  if (tile_rows > TILE_GRAIN) tile_rows &= -TILE_GRAIN; // So that packed rows are direct.
  for (int64_t remaining = area.rows;; advance(&area.start, &layout->across, area.rows)) {
    area.rows = smaller(remaining, tile_rows);
    if (area.rows == 1)
      fill_row(layout, method, area, &space);
    else
      fill_tile(layout, method, &area, row_blocks, &space);
    remaining -= area.rows;
    if (!remaining) return;
  }
}
