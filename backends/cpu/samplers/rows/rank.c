// Weighted choice without replacement. A row's table is its first classes in order of rank, which a
// heap selects.
#include "rank.h"

#include <dlrand/kernel/reals.h>

enum { CHUNK = 512 }; // Classes.

static inline bool comes_later(ranked_class a, ranked_class b) {
  return (a.rank < b.rank) | ((a.rank == b.rank) & (a.index > b.index));
}

// The root is the class that comes last. `entry` takes the place `hole`, or one below it.
static void sift_down(ranked_class *heap, int64_t count, int64_t hole, ranked_class entry) {
  for (int64_t child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
    child += child + 1 < count && comes_later(heap[child + 1], heap[child]);
    if (!comes_later(heap[child], entry)) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = entry;
}

// Quicksort, since the C library's sort may allocate. A pivot's place is a hash of the bounds, so
// no order of weights is slow, and recursing on the shorter side bounds the stack.
// NOLINTNEXTLINE(misc-no-recursion)
void sort_classes(ranked_class *classes, int64_t count) {
  while (count > 1) {
    const uint32_t hash =
        (uint32_t)((classes->rank + classes->index + (uint64_t)count) * 0x9E3779B97F4A7C15 >> 32);
    ranked_class *chosen = classes + dlrand_product_high(hash, (uint32_t)count);
    const ranked_class pivot = *chosen;
    *chosen = classes[count - 1];
    int64_t before = 0;
    for (int64_t i = 0; i < count - 1; i++) { // It always swaps, so that it takes no branch.
      const ranked_class entry = classes[i];
      classes[i] = classes[before];
      classes[before] = entry;
      before += comes_later(pivot, entry);
    }
    classes[count - 1] = classes[before];
    classes[before] = pivot;
    const int64_t after = count - 1 - before;
    sort_classes(before < after ? classes : classes + before + 1, at_most(before, after));
    if (before < after) classes += before + 1;
    count = before < after ? after : before;
  }
}

static void rank_chunk(const struct batch *batch, int64_t sample, int64_t first, int64_t count,
                       uint64_t *ranks) {
  VECTOR_ALIGNED block_address addresses[CHUNK / 2];
  VECTOR_ALIGNED uint32_t words[2 * CHUNK];
  VECTOR_ALIGNED double weights[CHUNK];
  store_f64(weights + (count - 1) / LONG_LANES * LONG_LANES, dlrand_splat_f64(0));
  read_classes(batch, sample, first, count, true, weights);
  const block_span span =
      list_blocks(batch, batch->keys + sample, 1, first / 2, (count + 1) / 2, addresses);
  draw_exponentials(&span, batch->plan->domain, true, words);
  for (int64_t i = 0; i < count; i += LONG_LANES)
    store64(ranks + i, dlrand_class_rank(load_f64(weights + i), load_f64(words + 2 * i)));
}

static void build_ranking(const struct batch *batch, int64_t sample, int64_t kept) {
  ranked_class *heap = batch->table->memory;
  VECTOR_ALIGNED uint64_t ranks[CHUNK];
  for (int64_t first = 0; first < batch->plan->classes; first += CHUNK) {
    const int64_t count = at_most(batch->plan->classes - first, CHUNK);
    rank_chunk(batch, sample, first, count, ranks);
    for (int64_t index = first; index < first + count; index++) {
      const ranked_class entry = {ranks[index - first], (uint64_t)index};
      if (index < kept)
        sift_down(heap, kept, kept - 1 - index, entry); // It fills from the leaves.
      else if (entry.rank > heap[0].rank)
        sift_down(heap, kept, 0, entry);
    }
  }
  sort_classes(heap, kept);
}

// How many of the first classes a ranking keeps.
static int64_t ranks_kept(const row_plan *plan) {
  return (int64_t)dlrand_largest_index(plan->request) + 1;
}

static void fill(struct batch *batch) {
  const ranked_class *order = batch->table->memory;
  const int64_t kept = ranks_kept(batch->plan);
  for (int64_t i = 0; i < batch->count; i++) {
    if (takes_new_table(batch, i)) build_ranking(batch, i, kept);
    const ranked_class own = order[batch->at[AT_INDEX][i]];
    batch->indices[i] = dlrand_is_drawn(own.rank, order[0].rank) ? own.index : UINT64_MAX;
  }
}

row_sampler ISA_SYMBOL(rank_sampler)(const row_plan *plan) {
  return sorting_sampler(plan, fill, (uint64_t)ranks_kept(plan));
}
