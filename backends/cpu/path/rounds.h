// Philox on groups, with one vector for each of a block's four words.
//
// Between rounds, words 0 and 2 have one lane order, and words 1 and 3 its swizzle. A round swaps
// the two orders, which is just what multiply_words gives, so no round spends a shuffle on them.
#ifndef DLRAND_CPU_ROUNDS_H
#define DLRAND_CPU_ROUNDS_H

#include "blocks.h"

typedef struct group {
  dlrand_vu32 x[4];
} group;

// The keys have the lane order of words 1 and 3. After the last round all words have one order.
DLRAND_FN group philox_round(group in, dlrand_vu32 k0, dlrand_vu32 k1, int round) {
  const bool last = round == DLRAND_PHILOX_ROUNDS - 1;
  dlrand_vu32 p_high, p_low, q_high, q_low;
  multiply_words(in.x[0], DLRAND_PHILOX_M0, last, &p_high, &p_low);
  multiply_words(in.x[2], DLRAND_PHILOX_M1, last, &q_high, &q_low);
  return (group){{xor3(q_high, in.x[1], k0), q_low, xor3(p_high, in.x[3], k1), p_low}};
}

// What a run's blocks share. Only counter word 0 varies, so one product of each of the first two
// rounds is the same for all, and is folded into these keys.
typedef struct run_keys {
  dlrand_vu32 round[DLRAND_PHILOX_ROUNDS][2];
} run_keys;

DLRAND_FN void schedule_run(block_address first, uint64_t counter_high, run_keys *keys) {
  const uint32_t k0 = (uint32_t)first.seed, k1 = (uint32_t)(first.seed >> 32);
  const uint64_t q = (uint64_t)DLRAND_PHILOX_M1 * (uint32_t)counter_high;
  const uint64_t p =
      (uint64_t)DLRAND_PHILOX_M0 * ((uint32_t)(q >> 32) ^ (uint32_t)(first.counter >> 32) ^ k0);
  const uint32_t folded[DLRAND_PHILOX_ROUNDS][2] = {
      {0, (uint32_t)(counter_high >> 32)}, {(uint32_t)q, (uint32_t)(p >> 32)}, {0, (uint32_t)p}};
  UNROLL
  for (uint32_t round = 0; round < DLRAND_PHILOX_ROUNDS; round++) {
    keys->round[round][0] = dlrand_splat_u32((k0 + round * DLRAND_PHILOX_W0) ^ folded[round][0]);
    keys->round[round][1] = dlrand_splat_u32((k1 + round * DLRAND_PHILOX_W1) ^ folded[round][1]);
  }
}

// Before round 0 only word 0 is set. Words that are folded into the keys are left as zeros.
DLRAND_FN group run_round(group in, const run_keys *keys, int round) {
  const dlrand_vu32 k0 = keys->round[round][0], k1 = keys->round[round][1], zero = {0};
  if (round > 1) return philox_round(in, k0, k1, round);
  dlrand_vu32 high, low;
  if (round == 0) {
    multiply_words(in.x[0], DLRAND_PHILOX_M0, false, &high, &low);
    return (group){{zero, zero, high ^ k1, low}};
  }
  multiply_words(in.x[2], DLRAND_PHILOX_M1, false, &high, &low);
  return (group){{high ^ k0, low, in.x[3] ^ k1, zero}};
}

// Takes a group's words, in memory order. `block` is the tile's block that it starts at.
typedef void group_sink(const void *context, int64_t block, const uint32_t words[GROUP_WORDS]);

DLRAND_FN void finish_group(group done, group_sink *sink, const void *context, int64_t block) {
  transpose_group(done.x);
  uint32_t words[GROUP_WORDS];
  UNROLL
  for (size_t i = 0; i < 4; i++) store32(words + i * LANES, done.x[i]);
  sink(context, block, words);
}

// The groups from `block` on have consecutive counters, unless `listed` gives those of all blocks.
DLRAND_FN void run_groups(dlrand_vu32 counters, const uint32_t *listed, const run_keys *keys,
                          int count, group_sink *sink, const void *context, int64_t block) {
  group state[IN_FLIGHT];
  UNROLL
  for (int64_t i = 0; i < count; i++)
    state[i] = (group){{listed ? in_lane_order(load32(listed + block + i * LANES))
                               : counters + (uint32_t)i * LANES}};
  UNROLL
  for (int round = 0; round < DLRAND_PHILOX_ROUNDS; round++) {
    UNROLL
    for (int i = 0; i < count; i++) state[i] = run_round(state[i], keys, round);
  }
  UNROLL
  for (int i = 0; i < count; i++) finish_group(state[i], sink, context, block + (int64_t)i * LANES);
}

// Feeds the groups of a run, or of `listed` low words, to `sink`. It is inlined, so that the words
// never leave the registers.
DLRAND_FN void stream_groups(const block_span *span, uint64_t counter_high, bool listed,
                             group_sink *sink, const void *context) {
  run_keys keys;
  schedule_run(span->first, counter_high, &keys);
  const uint32_t *list = listed ? span->low_words : NULL;
  if (listed && !list) __builtin_unreachable();
  const int64_t end = span_groups(span) * LANES, step = (int64_t)IN_FLIGHT * LANES;
  dlrand_vu32 counters = lane_blocks() + (uint32_t)span->first.counter;
  int64_t block = 0;
  // A group alone is bound by latency, so a longer span ends in pairs instead.
  const int64_t paired = IN_FLIGHT == 3 && end % step == LANES && end > step ? 4L * LANES : 0;
  for (; block + step + paired <= end; block += step, counters += (uint32_t)step)
    run_groups(counters, list, &keys, IN_FLIGHT, sink, context, block);
  for (; IN_FLIGHT > 2 && block + LANES < end; block += 2L * LANES, counters += 2U * LANES)
    run_groups(counters, list, &keys, 2, sink, context, block);
  if (block < end) run_groups(counters, list, &keys, 1, sink, context, block);
}

DLRAND_FN void stream_run(const block_span *span, uint64_t counter_high, group_sink *sink,
                          const void *context) {
  stream_groups(span, counter_high, false, sink, context);
}

// Feeds attempt 0 of any span to `sink`. Only a run that `fuses` may be longer than a tile.
DLRAND_FN void feed_span(const block_span *span, uint32_t domain, bool fuses, group_sink *sink,
                         const void *context) {
  if (fuses && span->is_run) {
    stream_run(span, span_counter_high(span, 0, domain), sink, context);
    return;
  }
  // Addresses need no set-up, so a few go at a time, and the sink's stores drain behind the next.
  const int64_t most = span->is_run || span->low_words ? TILE_BLOCKS : 2 * TILE_GRAIN;
  tile_words words;
  block_span part = *span;
  for (int64_t first = 0; first < span->blocks; first += most) {
    part.blocks = at_most(span->blocks - first, most);
    if (first) part.addresses += most;
    draw_span(&part, domain, words.at);
    for (int64_t block = 0; block < part.blocks; block += LANES)
      sink(context, first + block, words.at + 4 * block);
  }
}

#endif
