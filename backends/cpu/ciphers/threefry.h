// The draws of threefry and nx, for a slice of elements. Arrays are read and written in whole
// steps.
#pragma once

#include "threefry_runs.h"

#define slice_span ISA_SYMBOL(slice_span)
#define encrypt_slice ISA_SYMBOL(encrypt_slice)
#define slice_words ISA_SYMBOL(slice_words)
#define slice_longs ISA_SYMBOL(slice_longs)
#define split_slice ISA_SYMBOL(split_slice)
#define take_child ISA_SYMBOL(take_child)

enum { SLICE_SLOTS = TILE_BLOCKS };

typedef struct word_pairs {
  VECTOR_ALIGNED uint32_t first[SLICE_SLOTS], second[SLICE_SLOTS];
} word_pairs;

typedef struct slice {
  int64_t count;
  bool nx;
  bool shares_key; // Then only the first step of `keys` is set.
  block_span run;  // Its `is_run` is set if stream_words can give the slice's words.
  uint64_t counter_xor;
  word_pairs keys, indices;
} slice;

// Which of nx's draws an element has: number index * scale + offset, of `total`.
typedef struct nx_places {
  uint32_t scale, offset, total;
} nx_places;

static inline nx_places whole_run(uint64_t length) {
  return (nx_places){1, 0, (uint32_t)length};
}

// A span's seeds are the keys, and its counters the indices.
void slice_span(const block_span *span, bool nx, slice *result);

// Up to SLICE_SLOTS of one key's elements.
static inline void slice_run(const dlrand_request *request, bool nx, uint64_t key, uint64_t first,
                             int64_t count, slice *result) {
  const block_span span = {
      .blocks = count, .is_run = true, .first = {key, first}, .counter_xor = request->counter_xor};
  slice_span(&span, nx, result);
}

// The blocks of the slice's keys. The counters are its indices, or else what `blocks` holds.
void encrypt_slice(const slice *from, bool at_indices, word_pairs *blocks);

void slice_words(const slice *from, nx_places places, void *words);
void slice_longs(const slice *from, nx_places places, void *longs);

// Each element's child, in a split into `children`.
void split_slice(const slice *from, uint64_t children, word_pairs *keys);

// The same elements, with child `which` of each key's split into two.
void take_child(const slice *from, uint32_t which, slice *result);

static inline uint64_t key_at(const word_pairs *keys, int64_t slot) {
  return (uint64_t)keys->second[slot] << 32 | keys->first[slot];
}
