#include "passes.h"

enum { LINE_ELEMENTS_PER_THREAD = 32 }; // They repay finding a shuffle's place on its axis.

int plan_passes(const row_plan *plan, launch_rows *rows) {
  const dlrand_request *request = plan->request;
  const int64_t classes = plan->classes;
  *rows = (launch_rows){.classes = classes, .class_step = plan->class_step};
  if (plan->generator == THREEFRY) return 1;
  switch (plan->algorithm) {
    case ROWS_CORRELATED: {
      const DLTensor *cholesky = dlrand_param_tensor(request, 1);
      for (int i = 0; i < 2; i++)
        rows->factor_steps[i] = dlrand_byte_stride(cholesky, cholesky->ndim - 2 + i);
      return 1;
    }
    case ROWS_SEARCHED:
      rows->variant = request->op == DLRAND_OP_CATEGORICAL;
      while (level_nodes(classes, rows->levels) > TREE_WIDTH) rows->levels++;
      rows->table_entries = level_start(classes, rows->levels + 1);
      return 2 * (int)rows->levels + 1;
    case ROWS_RANKED:
      while ((classes - 1) >> rows->levels) rows->levels++;
      rows->table_entries = 2 * classes;
      rows->count = (int64_t)dlrand_largest_index(request) + 1;
      return (int)rows->levels + 2;
    case ROWS_PERMUTED: rows->variant = PICK_PERMUTED; return 1;
    case ROWS_SHUFFLED: rows->variant = PICK_SHUFFLED; return 1;
    default: return 1;
  }
}

uint64_t table_scratch_bytes(const row_plan *plan, const launch_rows *rows) {
  uint64_t bytes = 0;
  if (__builtin_mul_overflow((uint64_t)plan->tables,
                             (uint64_t)rows->table_entries * TABLE_ENTRY_BYTES, &bytes) ||
      bytes >> 60)
    return UINT64_MAX;
  return bytes ? bytes + SCRATCH_ALIGNMENT : 0;
}

static void append_axes(const axis_set *more, axis_set *axes) {
  for (int i = 0; i < more->count; i++) insert_axis(axes, more->at[i]);
}

// The slab's longest axis is the line.
static void shape_shuffle(const row_plan *plan, launch_rows *rows, pass_shape *shape) {
  axis_set copy_axes = plan->copy_axes;
  int longest = 0;
  for (int i = 1; i < copy_axes.count; i++)
    if (copy_axes.at[i].extent > copy_axes.at[longest].extent) longest = i;
  if (copy_axes.count) shape->along = take_axis(&copy_axes, longest);
  append_axes(&copy_axes, &shape->axes);
  shape->units = rows->count = (shape->along.extent - 1) / LINE_ELEMENTS_PER_THREAD + 1;
}

void shape_pass(const row_plan *plan, int number, launch_rows *rows, pass_shape *shape) {
  const int levels = (int)rows->levels;
  *shape = (pass_shape){.units = 1, .along = {.extent = 1}};
  int64_t table_step = 1;
  for (int i = 0; i < plan->outer.count; table_step *= plan->outer.at[i++].extent) {
    plan_axis next = plan->outer.at[i];
    next.step.at[AT_PARAM + TABLE_PLACE] = table_step;
    insert_axis(&shape->axes, next);
  }
  if (plan->algorithm == ROWS_SEARCHED && number < 2 * levels) {
    rows->pass = number < levels ? PASS_TOPS : PASS_SUMS;
    rows->level = (uint32_t)(number % levels) + 1;
    shape->units = level_nodes(plan->classes, rows->level);
    return;
  }
  if (plan->algorithm == ROWS_RANKED && number <= levels) {
    rows->pass = number ? PASS_MERGE : PASS_RANKS;
    rows->level = (uint32_t)number;
    shape->units = plan->classes;
    return;
  }
  rows->pass = PASS_SAMPLES;
  append_axes(&plan->inner, &shape->axes);
  if (plan->algorithm == ROWS_CORRELATED)
    shape->units = (plan->classes - 1) / (plan->wide ? 2 : 4) + 1;
  if (plan->algorithm == ROWS_SHUFFLED) shape_shuffle(plan, rows, shape);
}
