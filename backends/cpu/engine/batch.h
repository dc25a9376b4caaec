// The ops of docs/spec/rows.md see a request as batches of samples, whatever its layout. Samples
// that share a table come one after another.
#ifndef DLRAND_CPU_ENGINE_BATCH_H
#define DLRAND_CPU_ENGINE_BATCH_H

#include "common/row_plan.h"
#include "span.h"

enum { BATCH_SAMPLES = 128 };
enum { SAMPLE_PLACES = AT_PARAM + 2 }; // Only the first two parameters can be tensors.

// A thread's table, which it keeps from one batch to the next.
typedef struct row_table {
  int64_t number; // -1 before the first.
  void *memory;   // table_bytes of it.
  double top, inverse_temperature;
  uint64_t total; // Of a search's weights; 0 for a bad row.
} row_table;

struct batch {
  const row_plan *plan;
  row_table *table;
  int64_t count;
  int64_t at[SAMPLE_PLACES][BATCH_SAMPLES]; // As in a position, but for keys and scalars.
  int64_t table_numbers[BATCH_SAMPLES];
  VECTOR_ALIGNED block_address keys[BATCH_SAMPLES]; // A sampler may change them.
  uint64_t indices[BATCH_SAMPLES];                  // Where the selection ops leave their results.
};

typedef void row_sampler(struct batch *batch);

// Serves the samples from `first` up to `end`.
void fill_samples(const row_plan *plan, row_sampler *sampler, int64_t first, int64_t end,
                  row_table *table);

// A search keeps a running sum for each chunk of this many classes.
int64_t search_chunk(const row_plan *plan);

typedef struct ranked_class {
  uint64_t rank, index;
} ranked_class;

// How many of the first classes a ranking keeps.
static inline int64_t ranks_kept(const row_plan *plan) {
  return (int64_t)dlrand_largest_index(plan->request) + 1;
}

uint64_t table_bytes(const row_plan *plan);

static inline const DLTensor *batch_tensor(const struct batch *batch, int param) {
  return batch->plan->request->params[param].value.tensor;
}

// Of a tensor parameter.
static inline const char *sample_address(const struct batch *batch, int64_t sample, int param) {
  return dlrand_first_element(batch_tensor(batch, param)) + batch->at[AT_PARAM + param][sample];
}

double sample_real(const struct batch *batch, int64_t sample, int param);

// The n of permutation, shuffle or choice; 0 if it is bad.
uint64_t sample_population(const struct batch *batch, int64_t sample);

// Copies `count` of a sample's components, from number `first` on, in the output's dtype.
void store_components(const struct batch *batch, int64_t sample, int64_t first, int64_t count,
                      const char *values);

#endif
