#include "shuffle.h"

#include <string.h>

// A line is the copy axis that is closest in the output's memory.
DLRAND_FN void copy_lines(const struct batch *batch, const position *corner, const plan_axis *line,
                          int64_t bytes) {
  const row_plan *plan = batch->plan;
  char *out = dlrand_first_element(plan->request->out) + corner->at[AT_OUT];
  const char *x = dlrand_first_element(batch_tensor(batch, 0)) + corner->at[AT_PARAM];
  const int64_t out_step = line->step.at[AT_OUT], x_step = line->step.at[AT_PARAM],
                length = line->extent;
  const bool contiguous = out_step == bytes && x_step == bytes && length > 8;
  for (int64_t i = 0; i < batch->count; i++) {
    char *to = out + batch->at[AT_OUT][i];
    const char *from = x + batch->at[AT_PARAM][i] + (int64_t)batch->indices[i] * plan->class_step;
    if (contiguous)
      memcpy(to, from, (size_t)(length * bytes));
    else
      for (int64_t j = 0; j < length; j++)
        memcpy(to + j * out_step, from + j * x_step, (size_t)bytes);
  }
}

// Copies each sample's elements from the place on the axis that `indices` gives.
static void copy_shuffled(const struct batch *batch) {
  const row_plan *plan = batch->plan;
  const axis_set *copy_axes = &plan->copy_axes;
  // If the samples themselves are closest, they are the innermost loop.
  const bool has_line =
      copy_axes->count &&
      (!plan->inner.count || memory_step(&copy_axes->at[0]) < memory_step(&plan->inner.at[0]));
  const plan_axis line = has_line ? copy_axes->at[0] : (plan_axis){.extent = 1};
  const int64_t corners = axes_product(copy_axes) / line.extent;
  for (int64_t number = 0; number < corners; number++) {
    position corner = {{0}};
    int64_t rest = number;
    for (int axis = has_line; rest; rest /= copy_axes->at[axis++].extent)
      advance(&corner, &copy_axes->at[axis], rest % copy_axes->at[axis].extent);
    switch (dlrand_element_bytes(plan->request->out)) {
      case 1: copy_lines(batch, &corner, &line, 1); break;
      case 2: copy_lines(batch, &corner, &line, 2); break;
      case 4: copy_lines(batch, &corner, &line, 4); break;
      default: copy_lines(batch, &corner, &line, 8); break;
    }
  }
}

row_sampler shuffle_sampler(const row_plan *plan, row_sampler permutation) {
  return (row_sampler){.fill = permutation.fill,
                       .store = copy_shuffled,
                       .table_bytes = permutation.table_bytes,
                       .sample_cost =
                           permutation.sample_cost + (double)axes_product(&plan->copy_axes) / 16};
}
