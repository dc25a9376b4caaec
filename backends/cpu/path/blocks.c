#include "rounds.h"

enum { LISTED_IN_FLIGHT = 2 }; // Each group has keys of its own, so fewer fit the registers.

DLRAND_FN void store_group(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  char *to = *(char *const *)context + block * (int64_t)sizeof(dlrand_block);
  UNROLL
  for (size_t i = 0; i < GROUP_WORDS; i += LANES) store32(to + 4 * i, load32(words + i));
}

DLRAND_FN void pour_group(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  prefetch_ahead(*(char *const *)context + block * (int64_t)sizeof(dlrand_block), GROUP_BYTES);
  store_group(context, block, words);
}

DLRAND_FN void listed_groups(const block_address *addresses, uint64_t counter_high, int count,
                             char *words, int64_t block) {
  group state[LISTED_IN_FLIGHT];
  dlrand_vu32 k0[LISTED_IN_FLIGHT], k1[LISTED_IN_FLIGHT];
  UNROLL
  for (int i = 0; i < count; i++) {
    const char *from = (const char *)(addresses + block + (int64_t)i * LANES);
    prefetch_ahead(from, GROUP_BYTES);
    dlrand_vu32 parts[4];
    UNROLL
    for (size_t part = 0; part < 4; part++) parts[part] = load32(from + part * sizeof *parts);
    transpose_group(parts);
    k0[i] = swizzle(parts[0]);
    k1[i] = swizzle(parts[1]);
    state[i] = (group){{parts[2], swizzle(parts[3]), dlrand_splat_u32((uint32_t)counter_high),
                        dlrand_splat_u32((uint32_t)(counter_high >> 32))}};
  }
  UNROLL
  for (int round = 0; round < DLRAND_PHILOX_ROUNDS; round++) {
    UNROLL
    for (int i = 0; i < count; i++) {
      state[i] = philox_round(state[i], k0[i], k1[i], round);
      k0[i] = swizzle(k0[i] + DLRAND_PHILOX_W0);
      k1[i] = swizzle(k1[i] + DLRAND_PHILOX_W1);
    }
  }
  UNROLL
  for (int i = 0; i < count; i++)
    finish_group(state[i], store_group, &words, block + (int64_t)i * LANES);
}

void draw_listed(const block_address *addresses, int64_t count, uint64_t counter_high,
                 void *words) {
  int64_t block = 0;
  for (; block + LANES < count; block += (int64_t)LISTED_IN_FLIGHT * LANES)
    listed_groups(addresses, counter_high, LISTED_IN_FLIGHT, words, block);
  if (block < count) listed_groups(addresses, counter_high, 1, words, block);
}

void draw_span(const block_span *span, uint32_t domain, void *words) {
  const uint64_t counter_high = span_counter_high(span, 0, domain);
  char *to = words;
  if (span->is_run)
    stream_run(span, counter_high, store_group, &to);
  else if (span->low_words)
    stream_groups(span, counter_high, true, store_group, &to);
  else
    draw_listed(span->addresses, span->blocks, counter_high, words);
}

void pour_blocks(const tile *piece) {
  const block_span *span = &piece->span;
  char *to = piece->values;
  if (span->is_run)
    stream_run(span, span_counter_high(span, 0, DLRAND_DOMAIN_PLAIN), pour_group, &to);
  else
    draw_span(span, DLRAND_DOMAIN_PLAIN, to);
}

block_span list_redraws(const block_span *span, const uint16_t *slots, int64_t count,
                        int lane_shift, uint32_t attempt, block_list *storage) {
  // The attempt is the low counter word that counter_xor enters.
  block_span listed = {
      .blocks = count, .first = span->first, .counter_xor = span->counter_xor ^ attempt};
  const int64_t padded = round_up(count, LANES);
  if (span->is_run || span->low_words) {
    const uint32_t first = (uint32_t)span->first.counter,
                   *low_words = span->is_run ? NULL : span->low_words;
    for (int64_t i = 0; i < count; i++) {
      const uint32_t block = (uint32_t)slots[i] >> lane_shift;
      storage->low_words[i] = low_words ? low_words[block] : first + block;
    }
    for (int64_t i = count; i < padded; i++) storage->low_words[i] = 0;
    listed.low_words = storage->low_words;
  } else {
    for (int64_t i = 0; i < padded; i++)
      storage->addresses[i] = span->addresses[i < count ? slots[i] >> lane_shift : 0];
    listed.addresses = storage->addresses;
  }
  return listed;
}
