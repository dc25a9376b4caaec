// Reading a request's keys.
#pragma once

#include "span.h"

#include <dlrand/values.h>

// Where keys are read from. A single key is a batch whose offsets are all 0.
typedef struct key_source {
  const char *base;
  int64_t word_step;
  int word_bits;
  bool has_offset; // threefry's keys are only a seed.
} key_source;

static inline key_source find_keys(const dlrand_request *request) {
  const DLTensor *keys = request->key_batch;
  if (!keys) return (key_source){(const char *)&request->key.words, sizeof(uint64_t), 64, true};
  return (key_source){dlrand_first_element(keys), dlrand_byte_stride(keys, keys->ndim - 1),
                      keys->dtype.bits, request->key.word_count * request->key.word_bits > 64};
}

// Whether a key has the bytes of a block_address.
static inline bool is_packed(key_source keys) {
  return keys.has_offset && keys.word_step * 8 == keys.word_bits;
}

static inline block_address load_address(key_source keys, int64_t offset, int64_t block) {
  const char *key = keys.base + offset;
  block_address address;
  if (is_packed(keys))
    memcpy(&address, key, sizeof address);
  else
    address = (block_address){
        dlrand_load_key_word(key, keys.word_bits, keys.word_step, 0),
        keys.has_offset ? dlrand_load_key_word(key, keys.word_bits, keys.word_step, 1) : 0};
  address.counter += (uint64_t)block;
  return address;
}
