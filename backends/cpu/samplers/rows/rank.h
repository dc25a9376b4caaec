// Tables of classes in order of rank.
#pragma once

#include "rows.h"

#define sort_classes ISA_SYMBOL(sort_classes)

typedef struct ranked_class {
  uint64_t rank, index;
} ranked_class;

// By falling rank, and then by rising index.
void sort_classes(ranked_class *classes, int64_t count);

// The descriptor of an algorithm that sorts `entries` of 16 bytes for each table.
static inline row_sampler sorting_sampler(const row_plan *plan, void (*fill)(struct batch *batch),
                                          uint64_t entries) {
  return (row_sampler){.fill = fill,
                       .store = store_indices,
                       .table_bytes = entries * sizeof(ranked_class),
                       .sample_cost = INDEX_COST,
                       .table_cost = 4 * ((double)plan->classes + (double)entries),
                       .shares_only_tables = true};
}
