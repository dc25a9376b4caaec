// Every slot gets attempt 0. The slots that must redraw are then packed together, so that later
// attempts fill whole vectors too. `wide` says that the words are long ones.
#include "randint.h"

typedef struct slot_list {
  int64_t count;
  uint16_t slots[TILE_SLOTS + 1]; // The last is only ever written.
} slot_list;

// Writes a vector of values from `slot` on, and returns a bit for each lane that must redraw.
DLRAND_FN uint64_t put_vector(char *values, int64_t slot, const tile_words *words,
                              const ranges *bounds, int64_t at, bool wide) {
  if (wide) {
    const dlrand_vu64 word = load_longs(words->at + 2 * slot), size = load64(bounds->size.u64 + at);
    const dlrand_vu64 rest = dlrand_remainder64(word, size, load64(bounds->reciprocal.u64 + at));
    store64(values + 8 * slot, load64(bounds->low.u64 + at) + rest);
    return mask_bits64(dlrand_whole_cycle64(word, rest, size)) ^ ((1U << LONG_LANES) - 1);
  }
  const dlrand_vu32 word = load32(words->at + slot), size = load32(bounds->size.u32 + at);
  const dlrand_vu32 rest = dlrand_remainder32(word, size, load32(bounds->reciprocal.u32 + at));
  store32(values + 4 * slot, load32(bounds->low.u32 + at) + rest);
  return mask_bits32(dlrand_whole_cycle32(word, rest, size)) ^ ((1U << LANES) - 1);
}

// Appends the slot of each bit, and returns the new count. It takes several bits between branches,
// which a wide range would make unpredictable.
DLRAND_FN int64_t list_rejected(uint16_t *slots, int64_t count, int64_t first, uint64_t bits) {
  while (bits) {
    UNROLL
    for (int i = 0; i < 4; i++) {
      slots[count] = (uint16_t)(first + __builtin_ctzll(bits | 1ULL << 63));
      count += bits != 0;
      bits &= bits - 1;
    }
  }
  return count;
}

DLRAND_FN void first_attempt(const struct tile *tile, const tile_words *words, const ranges *bounds,
                             char *values, slot_list *pending, bool wide) {
  const int64_t lanes = wide ? LONG_LANES : LANES, group_slots = GROUP_WORDS >> wide;
  const int64_t slots = span_groups(&tile->span) * group_slots,
                varying = -(int64_t)tile->params_vary;
  int64_t count = 0;
  for (int64_t slot = 0; slot < slots; slot += group_slots) {
    uint64_t rejected = 0;
    UNROLL
    for (int64_t i = 0; i < group_slots; i += lanes)
      rejected |= put_vector(values, slot + i, words, bounds, (slot + i) & varying, wide) << i;
    count = list_rejected(pending->slots, count, slot, rejected);
  }
  pending->count = count;
}

static void first_fixed_attempt(const struct tile *tile, const tile_words *words,
                                const ranges *bounds, char *values, slot_list *pending) {
  const fixed_range fixed = fix_range(bounds);
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS;
  int64_t count = 0;
  for (int64_t slot = 0; slot < slots; slot += GROUP_WORDS) {
    dlrand_vu32 x[4];
    if (!put_group(&fixed, words->at + slot, x, values + 4 * slot)) continue;
    uint64_t rejected = 0;
    UNROLL
    for (int i = 0; i < 4; i++) rejected |= lanes_above(x[i], fixed.last) << i * LANES;
    count = list_rejected(pending->slots, count, slot, rejected);
  }
  pending->count = count;
}

// Writes the value that `block` gives the slot, and returns whether it stands.
DLRAND_FN bool put_redrawn(char *values, int64_t slot, const uint32_t *block, const ranges *bounds,
                           int64_t at, bool wide) {
  if (wide) {
    const uint64_t word = (uint64_t)block[slot % 2 * 2] << 32 | block[slot % 2 * 2 + 1];
    const uint64_t size = bounds->size.u64[at], rest = word % size;
    memcpy(values + 8 * slot, &(uint64_t){bounds->low.u64[at] + rest}, 8);
    return word - rest <= 0 - size;
  }
  const uint32_t word = block[slot % 4], size = bounds->size.u32[at];
  const uint32_t cycles = (uint32_t)((uint64_t)word * bounds->reciprocal.u32[at] >> 32);
  const uint32_t over = word - cycles * size, rest = over < over - size ? over : over - size;
  memcpy(values + 4 * slot, &(uint32_t){bounds->low.u32[at] + rest}, 4);
  return word - rest <= 0 - size;
}

// Makes one more attempt for each pending slot, and keeps in the list those that fail again.
DLRAND_FN void redraw(const struct tile *tile, uint32_t attempt, tile_words *words,
                      const ranges *bounds, char *values, slot_list *pending, bool wide) {
  block_list list;
  const int64_t varying = -(int64_t)tile->params_vary;
  int64_t kept = 0;
  for (int64_t start = 0; start < pending->count; start += TILE_BLOCKS) {
    const uint16_t *slots = pending->slots + start;
    const int64_t count = at_most(pending->count - start, TILE_BLOCKS);
    const block_span listed = list_redraws(&tile->span, slots, count, 2 - wide, attempt, &list);
    draw_span(&listed, DLRAND_DOMAIN_BASE, words->at);
    // Failures are listed afterwards, or each load would wait for the last store's address.
    for (int64_t base = 0; base < count; base += 64) {
      uint64_t failed = 0;
      for (int64_t i = at_most(base + 64, count) - 1; i >= base; i--)
        failed = 2 * failed + !put_redrawn(values, slots[i], words->at + 4 * i, bounds,
                                           slots[i] & varying, wide);
      for (; failed; failed &= failed - 1)
        pending->slots[kept++] = slots[base + __builtin_ctzll(failed)];
    }
  }
  pending->count = kept;
}

DLRAND_FN void draw_integers(const struct tile *tile, char *values, bool wide) {
  tile_words words;
  ranges bounds;
  slot_list pending;
  gather_ranges(tile, RANGE_CHECKED, wide, &bounds);
  draw_span(&tile->span, DLRAND_DOMAIN_BASE, words.at);
  if (wide || tile->params_vary)
    first_attempt(tile, &words, &bounds, values, &pending, wide);
  else
    first_fixed_attempt(tile, &words, &bounds, values, &pending);
  for (uint32_t attempt = 1; pending.count && attempt < DLRAND_RANDINT_ATTEMPTS; attempt++)
    redraw(tile, attempt, &words, &bounds, values, &pending, wide);
}

static void fill_longs(const struct tile *tile) {
  draw_integers(tile, tile->values, true);
}

void fill_integers(const struct tile *tile) {
  tile_words whole;
  const bool narrows = tile->plan->request->out->dtype.bits < 32;
  draw_integers(tile, narrows ? (char *)whole.at : tile->values, false);
  if (narrows) narrow_words(tile, whole.at);
}

static void fill_whole_words(const struct tile *tile) {
  const struct cipher *cipher = tile->span.cipher;
  if (tile->params_vary || !cipher->randint || !cipher->randint(tile))
    fill_in_parts(tile, TILE_BLOCKS, fill_integers);
}

struct sampler ISA_SYMBOL(randint_sampler)(dlrand_type type) {
  switch (dlrand_dtype(type).bits) {
    case 64: return make_sampler(fill_longs, 1, false);
    case 32: return make_sampler(fill_whole_words, 2, true);
    default: return make_sampler(fill_integers, 2, false);
  }
}
