// Philox, a key's blocks, and the draws read from them: "Blocks" in docs/spec/streams.md.
#pragma once

#include <stdint.h>

typedef struct ref_block {
  uint32_t w[4];
} ref_block;

typedef struct ref_key {
  uint64_t seed, offset;
} ref_key;

// All that decides a block, but for its number, attempt and domain.
typedef struct ref_stream {
  ref_key key;
  uint64_t counter_xor;
} ref_stream;

ref_block ref_philox(uint64_t k, ref_block x);
ref_block ref_stream_block(ref_stream stream, uint64_t j, uint32_t attempt, uint32_t domain);
ref_key ref_block_as_key(ref_block block);

uint32_t ref_word(ref_stream stream, uint64_t i, uint32_t attempt, uint32_t domain);
uint64_t ref_long(ref_stream stream, uint64_t i, uint32_t attempt, uint32_t domain);
uint32_t ref_digit(ref_stream stream, uint64_t i, uint32_t attempt, uint32_t domain);

// The stream with this seed whose block j, at this attempt and domain, is `wanted`.
ref_stream ref_stream_giving(ref_block wanted, uint64_t seed, uint64_t j, uint32_t attempt,
                             uint32_t domain);
