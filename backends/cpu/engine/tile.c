// Cutting a patch into tiles, and finding each tile's blocks.
#include "tile.h"
#include "common/generators.h"
#include "keys.h"
#include "scatter.h"

// From this many blocks on, a row with its own key or parameters repays the set-up of a run.
enum { LONG_ROW_BLOCKS = 48 };

enum { WORDS_AT_ONCE = 16 }; // Low words are listed in steps of this.

typedef struct workspace {
  VECTOR_ALIGNED block_address addresses[TILE_BLOCKS];
  VECTOR_ALIGNED uint32_t low_words[TILE_BLOCKS + WORDS_AT_ONCE];
  VECTOR_ALIGNED char values[TILE_VALUE_BYTES];
} workspace;

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static void list_addresses(const tile *piece, key_source keys, block_address *next) {
  const int shift = piece->layout->lane_shift;
  const int64_t row_blocks = piece->row_slots >> shift, rows = piece->area.rows;
  const int64_t key = piece->area.start.at[AT_KEY], index = piece->area.start.at[AT_INDEX];
  const int64_t key_step = piece->layout->across.step.at[AT_KEY];
  const int64_t index_step = piece->layout->across.step.at[AT_INDEX];
  for (int64_t row = 0; row < rows; row++) {
    block_address address =
        load_address(keys, key + row * key_step, (index + row * index_step) >> shift);
    *next++ = address;
    for (int64_t block = 1; block < row_blocks; block++) {
      address.counter++;
      *next++ = address;
    }
  }
  memset(next, 0, (size_t)(-piece->span.blocks & (TILE_GRAIN - 1)) * sizeof *next);
}

// Whether the keys, as they lie in their batch, are the tile's addresses.
static bool keys_are_addresses(const tile *piece, key_source keys) {
  const plan *layout = piece->layout;
  const uintptr_t first = (uintptr_t)(keys.base + piece->area.start.at[AT_KEY]);
  return is_packed(keys) && layout->across.step.at[AT_KEY] == sizeof(block_address) &&
         !layout->across.step.at[AT_INDEX] && piece->span.blocks == piece->area.rows &&
         !(piece->area.start.at[AT_INDEX] >> layout->lane_shift) &&
         piece->span.blocks % TILE_GRAIN == 0 && first % _Alignof(block_address) == 0 &&
         !dlrand_describe_op(layout->request->op)->writes_keys; // They may be the output.
}

// Only philox's samplers take a list of low words.
static bool rows_share_key(const plan *layout) {
  return !layout->across.step.at[AT_KEY] && generator_of(layout->request) == PHILOX;
}

// Whether the counters of rows that share a key differ in the high word.
static bool rows_carry(const tile *piece) {
  const int shift = piece->layout->lane_shift;
  const int64_t index = piece->area.start.at[AT_INDEX];
  // No step through the indices is negative, so the last row reaches furthest.
  const int64_t last = index + (piece->area.rows - 1) * piece->layout->across.step.at[AT_INDEX];
  const int64_t reach = (last >> shift) - (index >> shift);
  return reach > UINT32_MAX || run_carries(piece->span.first, reach + (piece->row_slots >> shift));
}

static void list_low_words(const tile *piece, uint32_t *next) {
  const int shift = piece->layout->lane_shift;
  const int64_t row_blocks = piece->row_slots >> shift, rows = piece->area.rows;
  const int64_t index = piece->area.start.at[AT_INDEX];
  const int64_t index_step = piece->layout->across.step.at[AT_INDEX];
  const uint32_t base = (uint32_t)piece->span.first.counter - (uint32_t)(index >> shift);
  for (int64_t row = 0; row < rows; row++, next += row_blocks) {
    word_quad words =
        (word_quad){0, 1, 2, 3} + (base + (uint32_t)((index + row * index_step) >> shift));
    // What runs over a row's end is then overwritten.
    for (int64_t block = 0; block < row_blocks; block += WORDS_AT_ONCE)
      for (int i = 0; i < WORDS_AT_ONCE; i += 4, words += 4)
        memcpy(next + block + i, &words, sizeof words);
  }
  memset(next, 0, (size_t)(-piece->span.blocks & (TILE_GRAIN - 1)) * sizeof *next);
}

static void list_blocks(tile *piece, key_source keys, workspace *space) {
  if (rows_share_key(piece->layout) && !rows_carry(piece)) {
    list_low_words(piece, space->low_words);
    piece->span.low_words = space->low_words;
  } else if (keys_are_addresses(piece, keys)) {
    piece->span.addresses = (const void *)(keys.base + piece->area.start.at[AT_KEY]);
  } else {
    list_addresses(piece, keys, space->addresses);
    piece->span.addresses = space->addresses;
  }
}

static bool params_move(const plan *layout, const plan_axis *direction) {
  for (uint32_t i = 0; i < layout->request->param_count; i++)
    if (direction->step.at[AT_PARAM + i]) return true;
  return false;
}

// Whether the slots are exactly the output's memory, so that a sampler can write there.
static bool is_direct(const tile *piece, int64_t bytes) {
  const plan *layout = piece->layout;
  return piece->span.blocks % TILE_GRAIN == 0 && piece->area.length == piece->row_slots &&
         (piece->area.length == 1 || layout->along.step.at[AT_OUT] == bytes) &&
         (piece->area.rows == 1 || layout->across.step.at[AT_OUT] == bytes * piece->row_slots) &&
         has_packed_values(layout->request);
}

static bool fills_by_rows(const plan *layout, const sampler *method, const patch *area) {
  return method->fill_by_rows && area->rows > 1 && area->length >= LONG_ROW &&
         layout->along.step.at[AT_OUT] == dlrand_element_bytes(layout->request->out) &&
         !params_move(layout, &layout->along);
}

DLRAND_FN tile make_tile(const plan *layout, const patch *area, int64_t row_blocks,
                         key_source keys) {
  return (tile){
      .layout = layout,
      .area = *area,
      .span = {.blocks = area->rows * row_blocks,
               .first = load_address(keys, area->start.at[AT_KEY],
                                     area->start.at[AT_INDEX] >> layout->lane_shift),
               .counter_xor = layout->request->counter_xor},
      .row_slots = row_blocks << layout->lane_shift,
      .params_vary = params_move(layout, &layout->along) ||
                     (area->rows > 1 && params_move(layout, &layout->across)),
  };
}

static void fill_tile(const plan *layout, const sampler *method, const patch *area,
                      int64_t row_blocks, workspace *space) {
  const dlrand_request *request = layout->request;
  const key_source keys = find_keys(request);
  tile piece = make_tile(layout, area, row_blocks, keys);
  piece.span.is_run = area->rows == 1 && !run_carries(piece.span.first, piece.span.blocks);
  if (!piece.span.is_run) list_blocks(&piece, keys, space);
  const bool direct = is_direct(&piece, value_bytes(request));
  const bool by_rows = (!direct || piece.params_vary) && fills_by_rows(layout, method, area);
  piece.values = direct || by_rows ? dlrand_first_element(request->out) + area->start.at[AT_OUT]
                                   : space->values;
  if (by_rows && layout->across.step.at[AT_OUT] == area->length * layout->along.step.at[AT_OUT])
    piece.span.destination = piece.values;
  (by_rows ? method->fill_by_rows : method->fill)(&piece);
  if (!direct && !by_rows) scatter(&piece);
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
  return run_carries(load_address(keys, row->start.at[AT_KEY], index >> shift), blocks) ? 0
                                                                                        : blocks;
}

void fill_in_parts(const tile *piece, int64_t most_blocks, void (*fill)(const tile *piece)) {
  if (piece->span.blocks <= most_blocks) {
    fill(piece);
    return;
  }
  tile part = *piece;
  for (int64_t first = 0; first < piece->span.blocks; first += most_blocks) {
    part.span = span_part(&piece->span, first, most_blocks);
    part.area.length = part.row_slots = part.span.blocks << part.layout->lane_shift;
    fill(&part);
    advance(&part.area.start, &part.layout->along, part.area.length);
    part.values += part.area.length * value_bytes(part.layout->request);
  }
}

static void fill_row(const plan *layout, const sampler *method, patch row, workspace *space) {
  const int shift = layout->lane_shift;
  const int64_t last_lane = (1 << shift) - 1, streamed = streamed_blocks(layout, method, &row);
  int64_t remaining = row.length, room = streamed ? streamed : method->most_blocks;
  for (;; room = method->most_blocks) {
    const int64_t skip = row.start.at[AT_INDEX] & last_lane;
    row.length = smaller(remaining, (room << shift) - skip);
    fill_tile(layout, method, &row, (skip + row.length + last_lane) >> shift, space);
    remaining -= row.length;
    if (!remaining) return;
    advance(&row.start, &layout->along, row.length);
  }
}

static bool filled_whole(const plan *layout, const sampler *method, const patch *area,
                         int64_t row_blocks) {
  if (!method->fill_whole_patch || area->rows * row_blocks <= TILE_BLOCKS ||
      (area->rows == 1 ? streamed_blocks(layout, method, area) > 0 : !rows_share_key(layout)))
    return false;
  tile piece = make_tile(layout, area, row_blocks, find_keys(layout->request));
  piece.values = dlrand_first_element(layout->request->out) + area->start.at[AT_OUT];
  return !piece.params_vary && !rows_carry(&piece) && method->fill_whole_patch(&piece);
}

void fill_patch(const plan *layout, const sampler *method, patch area) {
  workspace space;
  const int64_t row_blocks = plan_row_blocks(layout, area.start.at[AT_INDEX], area.length);
  if (filled_whole(layout, method, &area, row_blocks)) return;
  const bool rows_differ = !rows_share_key(layout) || (params_move(layout, &layout->across) &&
                                                       !fills_by_rows(layout, method, &area));
  const bool row_by_row = area.rows == 1 || row_blocks > method->most_blocks / 2 ||
                          (row_blocks >= LONG_ROW_BLOCKS && rows_differ && !is_transposed(layout));
  int64_t tile_rows = row_by_row ? 1 : method->most_blocks / row_blocks;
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
