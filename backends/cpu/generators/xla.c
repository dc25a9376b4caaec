// xla's bits. Its key also fills the upper counter, so only one key's blocks go in a vector.
#include "ciphers/philox.h"
#include "engine/gather.h"
#include "samplers/narrow_words.h"

static void fill_key(const tile *piece) {
  uint64_t seeds[TILE_BLOCKS];
  gather_integers(piece, 0, seeds);
  for (int64_t i = 0; i < piece->span.blocks; i++) {
    const uint32_t high = (uint32_t)(seeds[i] >> 32), low = (uint32_t)seeds[i];
    memcpy(piece->values + 16 * i, (uint32_t[]){high, low, high, low}, 16);
  }
}

// The counter's upper half. A low half below its block's number has wrapped.
static uint64_t upper_counter(const tile *piece, block_address address, int64_t block) {
  return (address.seed + (address.counter < (uint64_t)block)) ^ piece->span.counter_xor;
}

static void draw_blocks(const tile *piece, char *words) {
  const int shift = piece->layout->lane_shift;
  const int64_t index = piece->area.start.at[AT_INDEX], row_blocks = piece->row_slots >> shift;
  if (piece->span.is_run) {
    block_span run = piece->span;
    run.counter_xor = upper_counter(piece, run.first, index >> shift);
    draw_span(&run, 0, words);
    return;
  }
  for (int64_t row = 0; row < piece->area.rows; row++)
    for (int64_t i = 0, first = (index + row * piece->layout->across.step.at[AT_INDEX]) >> shift;
         i < row_blocks; i++) {
      const block_address address = piece->span.addresses[row * row_blocks + i];
      const dlrand_block block =
          dlrand_philox(address.seed, dlrand_make_block(address.counter,
                                                        upper_counter(piece, address, first + i)));
      memcpy(words + 16 * (row * row_blocks + i), &block, sizeof block);
    }
}

static void fill_whole_words(const tile *piece) {
  draw_blocks(piece, piece->values);
}

static void fill_narrow(const tile *piece) {
  tile_words words;
  draw_blocks(piece, (char *)words.at);
  narrow_words(piece, words.at);
}

sampler PATH_SYMBOL(xla_sampler)(uint32_t op, dlrand_type type) {
  const int bits = dlrand_dtype(type).bits;
  if (op == DLRAND_OP_KEY) return make_sampler(fill_key, 0, false);
  return make_sampler(bits < 32 ? fill_narrow : fill_whole_words, bits == 64 ? 1 : 2, bits >= 32);
}
