// A table has each item under its draw, and room to sort them.
#include "sorted.h"
#include "ciphers/threefry.h"
#include "samplers/rows/shuffle.h"

static uint32_t draw_of(uint64_t entry) {
  return (uint32_t)(entry >> 32);
}

static void insertion_sort(uint64_t *entries, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    const uint64_t entry = entries[i];
    int64_t place = i;
    for (; place && draw_of(entries[place - 1]) > draw_of(entry); place--)
      entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

// A byte at a time, which keeps ties in order. Four passes end where they began.
static void radix_sort(uint64_t *entries, uint64_t *spare, int64_t count) {
  uint32_t starts[4][256] = {{0}};
  for (int64_t i = 0; i < count; i++)
    for (int pass = 0; pass < 4; pass++) starts[pass][draw_of(entries[i]) >> 8 * pass & 255]++;
  for (int pass = 0; pass < 4; pass++) {
    for (uint32_t byte = 0, start = 0; byte < 256; byte++) {
      start += starts[pass][byte];
      starts[pass][byte] = start - starts[pass][byte];
    }
    const uint64_t *from = pass % 2 ? spare : entries;
    uint64_t *to = pass % 2 ? entries : spare;
    for (int64_t i = 0; i < count; i++)
      to[starts[pass][draw_of(from[i]) >> 8 * pass & 255]++] = from[i];
  }
}

static int count_rounds(uint32_t size, bool nx) {
  return (size > 1) + (size > 1625) + (size > 2642245U + nx);
}

// In an independent shuffle, the ordinal is the element's number in the run.
static nx_places line_places(const struct batch *batch, int64_t sample, int64_t count) {
  const row_plan *plan = batch->plan;
  const dlrand_request *request = plan->request;
  if (!(request->flags & DLRAND_INDEPENDENT)) return whole_run((uint64_t)count);
  const int64_t stride = plan->inner.count ? plan->inner.at[0].step.at[AT_ORDINAL] : 0;
  return (nx_places){
      (uint32_t)stride,
      (uint32_t)(batch->at[AT_ORDINAL][sample] - batch->at[AT_INDEX][sample] * stride),
      (uint32_t)dlrand_product(request->out->shape + request->batch_rank,
                               request->out->ndim - request->batch_rank)};
}

static void build_order(const struct batch *batch, int64_t sample, bool nx) {
  enum { FEW = 48 };
  const dlrand_request *request = batch->plan->request;
  const int64_t count = (int64_t)sample_population(batch, sample);
  const nx_places places = line_places(batch, sample, count);
  uint64_t *entries = batch->table->memory, key = batch->keys[sample].seed;
  for (int64_t i = 0; i < count; i++) entries[i] = (uint64_t)i;
  for (int round = count_rounds(places.total, nx); round > 0; round--) {
    slice from;
    word_pairs children;
    slice_run(request, nx, key, 0, 2, &from);
    split_slice(&from, 2, &children);
    key = key_at(&children, 0);
    for (int64_t first = 0; first < count; first += SLICE_SLOTS) {
      VECTOR_ALIGNED uint32_t draws[SLICE_SLOTS];
      slice_run(request, nx, key_at(&children, 1), (uint64_t)first,
                at_most(count - first, SLICE_SLOTS), &from);
      slice_words(&from, places, draws);
      for (int64_t i = 0; i < from.count; i++)
        entries[first + i] = (uint64_t)draws[i] << 32 | (uint32_t)entries[first + i];
    }
    if (count <= FEW)
      insertion_sort(entries, count);
    else
      radix_sort(entries, entries + count, count);
  }
}

static void follow_order(struct batch *batch, bool nx) {
  const uint64_t *entries = batch->table->memory;
  for (int64_t i = 0; i < batch->count; i++) {
    if (takes_new_table(batch, i)) build_order(batch, i, nx);
    batch->indices[i] = (uint32_t)entries[batch->at[AT_INDEX][i]];
  }
}

static void follow_jax_order(struct batch *batch) {
  follow_order(batch, false);
}

static void follow_nx_order(struct batch *batch) {
  follow_order(batch, true);
}

row_sampler sorted_sampler(const row_plan *plan, bool nx) {
  const bool shuffles = plan->algorithm == ROWS_SHUFFLED;
  const row_sampler order =
      sorting_sampler(plan, nx ? follow_nx_order : follow_jax_order,
                      shuffles ? (uint64_t)plan->classes : plan->request->params[0].value.u64);
  return shuffles ? shuffle_sampler(plan, order) : order;
}
