// A descriptor for each row algorithm: its kernel, its scratch and its passes. The passes that
// build its tables in the scratch come first, and then one for the samples.
#pragma once

#include "common/row_plan.h"
#include "kernel_table.h"

// What one pass runs over: every place on `axes`, with `units` of them for each.
typedef struct pass_shape {
  axis_set axes;
  int64_t units;
  plan_axis along; // What a unit steps along, if anything.
} pass_shape;

// Each function may be NULL.
typedef struct row_kernel {
  int kernels[2]; // For float32 arithmetic, and for float64.
  // Sets the algorithm's own part of `rows`, and returns how many passes build the tables.
  int (*prepare)(const row_plan *plan, launch_rows *rows);
  // Sets the pass and the level of one of those, and returns its units for each table.
  int64_t (*start_table_pass)(int number, launch_rows *rows);
  // Changes the last pass, which otherwise has one unit for each sample.
  void (*shape_samples)(const row_plan *plan, launch_rows *rows, pass_shape *shape);
} row_kernel;

const row_kernel *find_row_kernel(row_algorithm algorithm);
