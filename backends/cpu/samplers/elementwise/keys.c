// The ops that write keys. Only split has rows longer than one slot.
#include "ciphers/philox.h"
#include "engine/gather.h"

static void fill_key(const struct tile *tile) {
  uint64_t seeds[TILE_BLOCKS];
  gather_integers(tile, 0, seeds);
  for (int64_t i = 0; i < tile->span.blocks; i++)
    memcpy(tile->values + i * (int64_t)sizeof(block_address), &(block_address){seeds[i], 0},
           sizeof(block_address));
}

// The tile's keys as a list that can be changed. Returns how many there are.
static int64_t list_keys(const struct tile *tile, block_address *keys) {
  const block_span span = tile->span;
  for (int64_t i = 0; i < span.blocks; i++) keys[i] = span_address(&span, i);
  memset(keys + span.blocks, 0, (size_t)(-span.blocks & (LANES - 1)) * sizeof *keys);
  return span.blocks;
}

static void fill_fold_in(const struct tile *tile) {
  uint64_t data[TILE_BLOCKS];
  gather_integers(tile, 0, data);
  VECTOR_ALIGNED block_address keys[TILE_BLOCKS];
  const int64_t count = list_keys(tile, keys);
  for (int64_t i = 0; i < count; i++) keys[i].counter += data[i];
  draw_listed(keys, count, span_counter_high(&tile->span, 0, DLRAND_DOMAIN_BASE), tile->values);
}

// A block has the layout of an address, so the first fold's results are the second's keys.
static void fill_fold_in_string(const struct tile *tile) {
  VECTOR_ALIGNED block_address keys[TILE_BLOCKS];
  const int64_t count = list_keys(tile, keys);
  for (int half = 0; half < 2; half++) {
    const uint64_t data = dlrand_block_half(tile->plan->digest, half);
    for (int64_t i = 0; i < count; i++) keys[i].counter += data;
    draw_listed(keys, count,
                span_counter_high(&tile->span, 0, DLRAND_DOMAIN_STRING + 1 + (uint32_t)half),
                half ? (void *)tile->values : keys);
  }
}

struct sampler ISA_SYMBOL(key_sampler)(uint32_t op) {
  switch (op) {
    case DLRAND_OP_KEY: return make_sampler(fill_key, 0, false);
    case DLRAND_OP_SPLIT: return make_sampler(write_blocks, 0, true);
    case DLRAND_OP_FOLD_IN: return make_sampler(fill_fold_in, 0, false);
    default: return make_sampler(fill_fold_in_string, 0, false);
  }
}
