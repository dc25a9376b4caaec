// xla's bits. Its key also fills the upper counter, so only one key's blocks go in a vector.
#include "ciphers/philox.h"
#include "generator.h"
#include "samplers/convert.h"

static void fill_key(const struct tile *tile) {
  uint64_t seeds[TILE_BLOCKS];
  gather_integers(tile, 0, seeds);
  for (int64_t i = 0; i < tile->span.blocks; i++) {
    const uint32_t high = (uint32_t)(seeds[i] >> 32), low = (uint32_t)seeds[i];
    memcpy(tile->values + 16 * i, (uint32_t[]){high, low, high, low}, 16);
  }
}

// The counter's upper half. A low half below its block's number has wrapped.
static uint64_t upper_counter(const struct tile *tile, block_address address, int64_t block) {
  return (address.seed + (address.counter < (uint64_t)block)) ^ tile->span.counter_xor;
}

static void draw_blocks(const struct tile *tile, char *words) {
  const int shift = tile->plan->lane_shift;
  const int64_t index = tile->patch.start.at[AT_INDEX], row_blocks = tile->row_slots >> shift;
  if (tile->span.is_run) {
    block_span run = tile->span;
    run.counter_xor = upper_counter(tile, run.first, index >> shift);
    draw_philox(&run, 0, words);
    return;
  }
  for (int64_t row = 0; row < tile->patch.rows; row++)
    for (int64_t i = 0, first = (index + row * tile->plan->across.step.at[AT_INDEX]) >> shift;
         i < row_blocks; i++) {
      const block_address address = tile->span.addresses[row * row_blocks + i];
      const dlrand_block block =
          dlrand_philox(address.seed, dlrand_make_block(address.counter,
                                                        upper_counter(tile, address, first + i)));
      memcpy(words + 16 * (row * row_blocks + i), &block, sizeof block);
    }
}

static void fill_whole_words(const struct tile *tile) {
  draw_blocks(tile, tile->values);
}

static void fill_narrow(const struct tile *tile) {
  tile_words words;
  draw_blocks(tile, (char *)words.at);
  narrow_words(tile, words.at);
}

static struct sampler find_sampler(const struct cipher *cipher, const dlrand_request *request) {
  (void)cipher;
  const int bits = request->out->dtype.bits;
  if (request->op == DLRAND_OP_KEY) return make_sampler(fill_key, 0, false);
  return make_sampler(bits < 32 ? fill_narrow : fill_whole_words, bits == 64 ? 1 : 2, bits >= 32);
}

static void load_state(dlrand_request *request) {
  memcpy(&request->key.words, dlrand_first_element(request->state),
         (size_t)request->state->shape[0]);
}

static void store_state(dlrand_request *request) {
  uint64_t *words = request->key.words.u64;
  const uint64_t lanes = request->out->dtype.bits == 64 ? 2 : 4,
                 seed = request->param_count ? request->params[0].value.u64 : 0;
  words[1] += (dlrand_run_length(request) + lanes - 1) / lanes;
  if (request->op == DLRAND_OP_KEY) words[0] = words[1] = seed << 32 | seed >> 32;
  memcpy(dlrand_first_element(request->state), words, (size_t)request->state->shape[0]);
}

const struct generator ISA_SYMBOL(xla_generator) = {
    .find_sampler = find_sampler, .load_state = load_state, .store_state = store_state};
