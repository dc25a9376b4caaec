// Weighted choice without replacement. A row's table is its first classes in order of rank, which a
// heap selects.
#include "rows.h"

#include <dlrand/kernel/reals.h>

enum { PIECE = 512 }; // Classes.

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

static void rank_piece(const batch *samples, int64_t sample, int64_t first, int64_t count,
                       uint64_t *ranks) {
  VECTOR_ALIGNED block_address addresses[PIECE / 2];
  VECTOR_ALIGNED uint32_t words[2 * PIECE];
  VECTOR_ALIGNED double weights[PIECE];
  store_f64(weights + (count - 1) / LONG_LANES * LONG_LANES, dlrand_splat_f64(0));
  read_classes(samples, sample, first, count, true, weights);
  const block_span span =
      list_blocks(samples, samples->keys + sample, 1, first / 2, (count + 1) / 2, addresses);
  draw_span(&span, samples->layout->domain, words);
  for (int64_t i = 0; i < count; i += LONG_LANES)
    store64(ranks + i, dlrand_class_rank(load_f64(weights + i), load_longs(words + 2 * i)));
}

static void build_ranking(const batch *samples, int64_t sample, int64_t kept) {
  ranked_class *heap = samples->table->memory;
  VECTOR_ALIGNED uint64_t ranks[PIECE];
  for (int64_t first = 0; first < samples->layout->classes; first += PIECE) {
    const int64_t count = at_most(samples->layout->classes - first, PIECE);
    rank_piece(samples, sample, first, count, ranks);
    for (int64_t index = first; index < first + count; index++) {
      const ranked_class entry = {ranks[index - first], (uint64_t)index};
      if (index < kept)
        sift_down(heap, kept, kept - 1 - index, entry); // It fills from the leaves.
      else if (entry.rank > heap[0].rank)
        sift_down(heap, kept, 0, entry);
    }
  }
  for (int64_t last = kept - 1; last > 0; last--) {
    const ranked_class entry = heap[last];
    heap[last] = heap[0];
    sift_down(heap, last, 0, entry);
  }
}

void PATH_SYMBOL(rank)(batch *samples) {
  const ranked_class *order = samples->table->memory;
  const int64_t kept = ranks_kept(samples->layout);
  for (int64_t i = 0; i < samples->count; i++) {
    if (takes_new_table(samples, i)) build_ranking(samples, i, kept);
    const ranked_class own = order[samples->at[i].at[AT_INDEX]];
    samples->indices[i] = dlrand_is_drawn(own.rank, order[0].rank) ? own.index : UINT64_MAX;
  }
}
