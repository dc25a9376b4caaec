// The launches of an op over rows: those that build its tables in the scratch, then the samples'.
#ifndef DLRAND_DEVICE_HOST_PASSES_H
#define DLRAND_DEVICE_HOST_PASSES_H

#include "common/row_plan.h"
#include "device/kernels/launch.h"

// What one pass runs over: every place on `axes`, with `units` of them for each.
typedef struct pass_shape {
  axis_set axes;
  int64_t units;
  plan_axis along; // What a unit steps along, if anything.
} pass_shape;

// Sets all of `rows` but its pass and level, and returns the number of passes.
int plan_passes(const row_plan *plan, launch_rows *rows);

// Sets those two.
void shape_pass(const row_plan *plan, int number, launch_rows *rows, pass_shape *shape);

// 0 if there are no tables, and UINT64_MAX if they overflow.
uint64_t table_scratch_bytes(const row_plan *plan, const launch_rows *rows);

#endif
