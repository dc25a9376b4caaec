#include "attempts.h"
#include "transforms.h"

static int lanes_of(bool wide) {
  return wide ? LONG_LANES : LANES;
}

DLRAND_FN void draw_sub(const block_span *span, uint32_t domain, int sub, unsigned draws, bool wide,
                        slot_array *to) {
  domain += (uint32_t)sub;
  switch (dlrand_form_of(draws, (uint32_t)sub)) {
    case DLRAND_DRAW_NORMAL: draw_normals(span, domain, wide, to->u32); break;
    case DLRAND_DRAW_EXPONENTIAL: draw_exponentials(span, domain, wide, to->u32); break;
    default: draw_span(span, domain, to->u32); break;
  }
}

// Each listed slot has a block of its own, and takes its lane of that.
static void pick_lanes(const slot_array *blocks, const uint16_t *slots, int64_t count, bool wide,
                       slot_array *to, int64_t start) {
  if (wide)
    for (int64_t i = 0; i < count; i++) to->u64[start + i] = blocks->u64[2 * i + slots[i] % 2];
  else
    for (int64_t i = 0; i < count; i++) to->u32[start + i] = blocks->u32[4 * i + slots[i] % 4];
}

static void draw_again(const block_span *span, uint32_t domain, uint32_t attempt,
                       const slot_list *pending, bool wide, attempt_batch *attempts) {
  block_list list;
  slot_array words;
  for (int64_t start = 0; start < pending->count; start += ATTEMPT_BLOCKS) {
    const uint16_t *slots = pending->slots + start;
    const int64_t count = at_most(pending->count - start, ATTEMPT_BLOCKS);
    const block_span listed = list_redraws(span, slots, count, 2 - wide, attempt, &list);
    for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++) {
      if (!(attempts->present >> sub & 1)) continue;
      draw_sub(&listed, domain, sub, attempts->present, wide, &words);
      pick_lanes(&words, slots, count, wide, &attempts->draws[sub], start);
    }
  }
}

static inline void move_slot(void *to, int64_t to_slot, const void *from, int64_t slot, bool wide) {
  if (wide)
    memcpy((char *)to + 8 * to_slot, (const char *)from + 8 * slot, 8);
  else
    memcpy((char *)to + 4 * to_slot, (const char *)from + 4 * slot, 4);
}

// Leaves in the list, with their parameters, the slots that the last attempt rejected. It tried the
// first `count` of the list, or of all slots unless `listed`.
static void keep_rejected(attempt_batch *attempts, int64_t count, bool listed, bool wide,
                          slot_list *pending) {
  int64_t kept = 0;
  for (int64_t base = 0; base < count; base += 64)
    for (uint64_t bits = attempts->rejected[base / 64]; bits; bits &= bits - 1) {
      const int64_t place = base + __builtin_ctzll(bits);
      if (place >= count) break;
      for (int i = 0; i < attempts->varying; i++)
        move_slot(&attempts->params[i], kept, &attempts->params[i], place, wide);
      pending->slots[kept++] = listed ? pending->slots[place] : (uint16_t)place;
    }
  pending->count = kept;
}

// Lanes past the last slot repeat the first, so that they take no slower branch than it.
static void pad_vector(attempt_batch *attempts, int64_t count, bool wide) {
  attempts->count = round_up(count, lanes_of(wide));
  for (int64_t slot = count; slot < attempts->count; slot++) {
    for (int i = 0; i < attempts->varying; i++)
      move_slot(&attempts->params[i], slot, &attempts->params[i], 0, wide);
    for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++)
      if (attempts->present >> sub & 1)
        move_slot(&attempts->draws[sub], slot, &attempts->draws[sub], 0, wide);
  }
}

static void make_attempt(const rejection_kernel *kernel, attempt_batch *attempts) {
  memset(attempts->rejected, 0, sizeof attempts->rejected);
  kernel->attempt(attempts);
}

void run_pending_attempts(const rejection_kernel *kernel, const block_span *span, uint32_t domain,
                          uint32_t first, slot_list *pending, attempt_batch *attempts) {
  const bool wide = kernel->wide;
  char *values = attempts->values, *second_output = attempts->second_output;
  slot_array packed_values, packed_second;
  attempts->values = (char *)&packed_values;
  attempts->second_output = second_output ? (char *)&packed_second : NULL;
  if (!first && pending->count) {
    attempts->present = 0;
    pad_vector(attempts, pending->count, wide);
    attempts->present = kernel->draws & ~kernel->prepare(attempts);
  }
  for (uint32_t attempt = first; pending->count && attempt < DLRAND_ATTEMPTS; attempt++) {
    draw_again(span, domain, attempt, pending, wide, attempts);
    pad_vector(attempts, pending->count, wide);
    make_attempt(kernel, attempts);
    for (int64_t i = 0; i < pending->count; i++) {
      move_slot(values, pending->slots[i], &packed_values, i, wide);
      if (second_output) move_slot(second_output, pending->slots[i], &packed_second, i, wide);
    }
    keep_rejected(attempts, pending->count, true, wide, pending);
  }
  attempts->values = values;
  attempts->second_output = second_output;
}

void run_attempts(const rejection_kernel *kernel, const block_span *span, uint32_t domain,
                  attempt_batch *attempts) {
  const bool wide = kernel->wide;
  const int64_t slots = span->blocks << (2 - wide);
  attempts->count = round_up(slots, lanes_of(wide));
  attempts->present = kernel->draws & ~kernel->prepare(attempts);
  for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++)
    if (attempts->present >> sub & 1)
      draw_sub(span, domain, sub, attempts->present, wide, &attempts->draws[sub]);
  make_attempt(kernel, attempts);
  slot_list pending;
  keep_rejected(attempts, slots, false, wide, &pending);
  if (pending.count) run_pending_attempts(kernel, span, domain, 1, &pending, attempts);
}
