#include "philox_groups.h"

DLRAND_FN void store_group(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  char *to = *(char *const *)context + block * (int64_t)sizeof(dlrand_block);
  UNROLL
  for (size_t i = 0; i < GROUP_WORDS; i += LANES) store32(to + 4 * i, load32(words + i));
}

DLRAND_FN void write_group(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  prefetch_ahead(*(char *const *)context + block * (int64_t)sizeof(dlrand_block), GROUP_BYTES);
  store_group(context, block, words);
}

typedef struct staging {
  char *words;
  const char *destination;
} staging;

DLRAND_FN void stage_group(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]) {
  const staging *to = context;
  prefetch_at(to->destination, block * (int64_t)sizeof(dlrand_block), GROUP_BYTES);
  store_group(&to->words, block, words);
}

void draw_listed(const block_address *addresses, int64_t count, uint64_t counter_high,
                 void *words) {
  char *to = words;
  stream_addresses(addresses, count, counter_high, AS_WORDS, store_group, &to);
}

void draw_span(const block_span *span, uint32_t domain, void *words) {
  const uint64_t counter_high = span_counter_high(span, 0, domain);
  char *to = words;
  if (span->is_run)
    stream_run(span, counter_high, store_group, &to);
  else if (span->low_words)
    stream_groups(span, counter_high, true, AS_WORDS, stage_group,
                  &(staging){to, span->destination ? span->destination : to});
  else
    draw_listed(span->addresses, span->blocks, counter_high, words);
}

void write_blocks(const struct tile *tile) {
  const block_span *span = &tile->span;
  char *to = tile->values;
  if (span->is_run)
    stream_run(span, span_counter_high(span, 0, DLRAND_DOMAIN_BASE), write_group, &to);
  else
    draw_span(span, DLRAND_DOMAIN_BASE, to);
}

block_span list_redraws(const block_span *span, const uint16_t *slots, int64_t count,
                        int lane_shift, uint32_t attempt, block_list *storage) {
  // The attempt is the low counter word that counter_xor enters.
  block_span listed = {
      .blocks = count, .first = span->first, .counter_xor = span->counter_xor ^ attempt};
  const int64_t padded = round_up(count, 2L * LANES);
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
