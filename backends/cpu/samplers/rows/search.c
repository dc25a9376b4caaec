// categorical, and weighted choice with replacement. A row's table has the running sum of its
// weights at the end of each chunk, and a draw recomputes the chunk that it falls in.
#include "rows.h"

#include <dlrand/kernel/reals.h>

// A table has a running sum for each chunk of this many classes. A draw recomputes its chunk, and a
// sum costs about as much as 64 weights do.
static int64_t search_chunk(const row_plan *plan) {
  if (plan->samples_per_table < plan->classes / 64) return 256;
  return plan->classes > 65536 ? 32 : 1;
}

#define DR_BITS 32
#include "width/search.h"
#undef DR_BITS
#define DR_BITS 64
#include "width/search.h"

row_sampler ISA_SYMBOL(search_sampler)(const row_plan *plan) {
  const int64_t chunks = (plan->classes - 1) / search_chunk(plan) + 1;
  return (row_sampler){.fill = plan->wide ? fill_64 : fill_32,
                       .store = store_indices,
                       .table_bytes = (uint64_t)chunks * sizeof(uint64_t),
                       .sample_cost = INDEX_COST,
                       .table_cost = (double)plan->classes / 4};
}
