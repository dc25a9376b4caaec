// The samplers of batches, and what they share.
#ifndef DLRAND_CPU_SAMPLERS_ROWS_ROWS_H
#define DLRAND_CPU_SAMPLERS_ROWS_ROWS_H

#include "engine/batch.h"
#include "samplers/convert.h"
#include "samplers/transforms.h"

row_sampler ISA_SYMBOL(dirichlet_32), ISA_SYMBOL(dirichlet_64);
row_sampler ISA_SYMBOL(correlate_32), ISA_SYMBOL(correlate_64);
row_sampler ISA_SYMBOL(search_32), ISA_SYMBOL(search_64);
row_sampler ISA_SYMBOL(multinomial), ISA_SYMBOL(rank), ISA_SYMBOL(choose_evenly),
    ISA_SYMBOL(permute);

row_sampler ISA_SYMBOL(find_best_32), ISA_SYMBOL(find_best_64), ISA_SYMBOL(follow_sorted);
row_sampler ISA_SYMBOL(search_scan_32), ISA_SYMBOL(search_scan_64);
row_sampler ISA_SYMBOL(rank_scores_32), ISA_SYMBOL(rank_scores_64);

// By falling rank, and then by rising index.
#define sort_classes ISA_SYMBOL(sort_classes)
void sort_classes(ranked_class *classes, int64_t count);

// ISA_SYMBOL of a name with its width.
#define DR_ISA_SYMBOL(name) ISA_SYMBOL(DR_OWN(name))

static inline uint64_t batch_counter_xor(const struct batch *batch) {
  return batch->plan->request->counter_xor;
}

// Replaces each sample's key by the block that holds its draw, for 2^lane_shift draws a block. With
// one draw a block, that is the key of its components.
static inline void draw_samples(struct batch *batch, int lane_shift) {
  for (int64_t i = 0, count = batch->count; i < count; i++)
    batch->keys[i].counter += (uint64_t)batch->at[AT_INDEX][i] >> lane_shift;
  draw_listed(batch->keys, batch->count,
              dlrand_counter_high(0, batch->plan->domain, batch_counter_xor(batch)), batch->keys);
}

// `row_blocks` blocks of each key, from its block `first`.
static inline block_span list_blocks(const struct batch *batch, const block_address *keys,
                                     int64_t rows, int64_t first, int64_t row_blocks,
                                     block_address *addresses) {
  block_span span = {.blocks = rows * row_blocks,
                     .first = {keys->seed, keys->counter + (uint64_t)first},
                     .addresses = addresses,
                     .counter_xor = batch_counter_xor(batch)};
  span.is_run = rows == 1 && !run_carries(span.first, span.blocks);
  if (span.is_run) return span;
  for (int64_t row = 0; row < rows; row++)
    for (int64_t block = first; block < first + row_blocks; block++)
      *addresses++ = (block_address){keys[row].seed, keys[row].counter + (uint64_t)block};
  memset(addresses, 0, (size_t)(-span.blocks & (LANES - 1)) * sizeof *addresses);
  return span;
}

// `count` entries of a sample's row parameter, from class `first` on.
static inline void read_classes(const struct batch *batch, int64_t sample, int64_t first,
                                int64_t count, bool wide, void *to) {
  const row_plan *plan = batch->plan;
  read_reals(sample_address(batch, sample, plan->row_param) + first * plan->class_step,
             plan->class_step, batch_tensor(batch, plan->row_param)->dtype, count, wide, to);
}

// Whether the sample's table is not yet the thread's. The caller must then build it.
static inline bool takes_new_table(const struct batch *batch, int64_t sample) {
  const bool is_new = batch->table->number != batch->table_numbers[sample];
  batch->table->number = batch->table_numbers[sample];
  return is_new;
}

#endif
