#include "threefry.h"

DLRAND_FN dlrand_words load_words(const word_pairs *from, int64_t slot) {
  return (dlrand_words){load32(from->first + slot), load32(from->second + slot)};
}

DLRAND_FN void store_words(word_pairs *to, int64_t slot, dlrand_words x) {
  store32(to->first + slot, x.first);
  store32(to->second + slot, x.second);
}

void slice_span(const block_span *span, bool nx, slice *result) {
  const int64_t count = span->blocks, padded = round_up(count, SLICE_STEP);
  result->count = count;
  result->nx = nx;
  result->shares_key = span->is_run;
  result->counter_xor = span->counter_xor;
  result->run = *span;
  result->run.blocks = padded;
  result->run.is_run = has_consecutive_counters(span) && !nx && !run_carries(span->first, count);
  if (span->is_run) {
    const dlrand_vu32 high = dlrand_splat_u32((uint32_t)(span->first.counter >> 32));
    const dlrand_vu32 start = dlrand_splat_u32((uint32_t)span->first.counter),
                      lanes = start + lane_numbers();
    for (int64_t slot = 0; slot < SLICE_STEP; slot += LANES)
      store_words(&result->keys, slot, splat_key(span->first.seed));
    for (int64_t slot = 0; slot < padded; slot += LANES) {
      const dlrand_vu32 low = lanes + (uint32_t)slot;
      store_words(
          &result->indices, slot,
          (dlrand_words){dlrand_select32(dlrand_at_most_u32(start, low), high, high + 1U), low});
    }
    return;
  }
  for (int64_t slot = 0; slot < padded; slot++) {
    const block_address address = span->addresses[slot < count ? slot : 0];
    result->keys.first[slot] = (uint32_t)address.seed;
    result->keys.second[slot] = (uint32_t)(address.seed >> 32);
    result->indices.first[slot] = (uint32_t)(address.counter >> 32);
    result->indices.second[slot] = (uint32_t)address.counter;
  }
}

// Each block is one chain, so a step's vectors advance together.
DLRAND_FN void encrypt_step(const dlrand_words *keys, dlrand_words *x) {
  UNROLL
  for (uint32_t step = 0; step < DLRAND_THREEFRY_STEPS; step++) {
    UNROLL
    for (int v = 0; v < SLICE_VECTORS; v++) x[v] = dlrand_threefry_step(keys[v], x[v], step);
  }
}

DLRAND_FN void encrypt_all(const slice *from, bool shares_key, const word_pairs *counters,
                           word_pairs *blocks) {
  const dlrand_words shared = load_words(&from->keys, 0), mask = splat_key(from->counter_xor);
  for (int64_t first = 0, count = from->count; first < count; first += SLICE_STEP) {
    dlrand_words keys[SLICE_VECTORS], x[SLICE_VECTORS];
    UNROLL
    for (int64_t v = 0; v < SLICE_VECTORS; v++) {
      keys[v] = shares_key ? shared : load_words(&from->keys, first + v * LANES);
      x[v] = load_words(counters, first + v * LANES);
      x[v] = (dlrand_words){x[v].first ^ mask.second, x[v].second ^ mask.first};
    }
    encrypt_step(keys, x);
    UNROLL
    for (int64_t v = 0; v < SLICE_VECTORS; v++) store_words(blocks, first + v * LANES, x[v]);
  }
}

void encrypt_slice(const slice *from, bool at_indices, word_pairs *blocks) {
  const word_pairs *counters = at_indices ? &from->indices : blocks;
  if (from->shares_key)
    encrypt_all(from, true, counters, blocks);
  else
    encrypt_all(from, false, counters, blocks);
}

DLRAND_FN dlrand_vu32 nx_place(const slice *from, nx_places places, int64_t slot) {
  return load32(from->indices.second + slot) * places.scale + places.offset;
}

// The blocks that hold nx's words for those places.
static void encrypt_nx_slice(const slice *from, nx_places places, word_pairs *blocks) {
  for (int64_t slot = 0, end = round_up(from->count, SLICE_STEP); slot < end; slot += LANES)
    store_words(blocks, slot, dlrand_nx_counter(nx_place(from, places, slot), places.total));
  encrypt_slice(from, false, blocks);
}

void slice_words(const slice *from, nx_places places, void *words) {
  if (from->run.is_run) {
    stream_words(&from->run, words);
    return;
  }
  const int64_t padded = round_up(from->count, SLICE_STEP);
  word_pairs x;
  if (from->nx)
    encrypt_nx_slice(from, places, &x);
  else
    encrypt_slice(from, true, &x);
  for (int64_t slot = 0; slot < padded; slot += LANES) {
    const dlrand_words block = load_words(&x, slot);
    store32((char *)words + 4 * slot,
            from->nx ? dlrand_nx_word(block, nx_place(from, places, slot), places.total)
                     : block.first ^ block.second);
  }
}

void slice_longs(const slice *from, nx_places places, void *longs) {
  const int64_t padded = round_up(from->count, SLICE_STEP);
  word_pairs x;
  for (int64_t slot = 0; from->nx && slot < padded; slot += LANES) {
    const dlrand_vu32 place = nx_place(from, places, slot);
    store_words(&x, slot, (dlrand_words){place, place + places.total});
  }
  encrypt_slice(from, !from->nx, &x);
  for (int64_t slot = 0; slot < padded; slot++)
    memcpy((char *)longs + 8 * slot, &(uint64_t){(uint64_t)x.first[slot] << 32 | x.second[slot]},
           8);
}

void split_slice(const slice *from, uint64_t children, word_pairs *keys) {
  if (!from->nx) {
    encrypt_slice(from, true, keys);
    return;
  }
  slice_words(from, (nx_places){2, 0, (uint32_t)(2 * children)}, keys->first);
  slice_words(from, (nx_places){2, 1, (uint32_t)(2 * children)}, keys->second);
}

static void copy_pairs(word_pairs *to, const word_pairs *from, int64_t count) {
  for (int64_t slot = 0; slot < round_up(count, SLICE_STEP); slot += LANES)
    store_words(to, slot, load_words(from, slot));
}

void take_child(const slice *from, uint32_t which, slice *result) {
  word_pairs children;
  children.first[0] = children.second[0] = 0; // An analyser cannot see that no slice is empty.
  result->count = from->shares_key ? SLICE_STEP : from->count;
  result->nx = from->nx;
  result->shares_key = from->shares_key;
  result->counter_xor = from->counter_xor;
  result->run = from->run;
  copy_pairs(&result->keys, &from->keys, result->count);
  for (int64_t slot = 0; slot < round_up(result->count, SLICE_STEP); slot += LANES)
    store_words(&result->indices, slot,
                (dlrand_words){dlrand_splat_u32(0), dlrand_splat_u32(which)});
  split_slice(result, 2, &children);
  copy_pairs(&result->keys, &children, result->count);
  result->run.first.seed = key_at(&children, 0);
  result->count = from->count;
  copy_pairs(&result->indices, &from->indices, result->count);
}
