#include "row_plan.h"

#include <dlrand/kernel/permutation.h>
#include <dlrand/validate.h>
#include <dlrand/values.h>

row_method find_row_method(const dlrand_request *request) {
  switch (request->op) {
    case DLRAND_OP_DIRICHLET: return ROWS_DIRICHLET;
    case DLRAND_OP_MULTIVARIATE_NORMAL: return ROWS_CORRELATED;
    case DLRAND_OP_MULTINOMIAL: return ROWS_MULTINOMIAL;
    case DLRAND_OP_CATEGORICAL: return ROWS_SEARCHED;
    case DLRAND_OP_PERMUTATION: return ROWS_PERMUTED;
    case DLRAND_OP_SHUFFLE: return ROWS_SHUFFLED;
    default: break;
  }
  const bool replace = request->params[2].value.u64;
  if (dlrand_row_param(request)) return replace ? ROWS_SEARCHED : ROWS_RANKED;
  return replace ? ROWS_EVEN : ROWS_PERMUTED;
}

static uint32_t choice_sub_draw(row_method method) {
  switch (method) {
    case ROWS_PERMUTED: return DLRAND_CHOICE_PERMUTED;
    case ROWS_SEARCHED: return DLRAND_CHOICE_SEARCHED;
    case ROWS_RANKED: return DLRAND_CHOICE_RANKED;
    default: return DLRAND_CHOICE_EVEN;
  }
}

static bool changes_table(row_method method, const position *step) {
  const int64_t *params = step->at + AT_PARAM;
  switch (method) {
    case ROWS_CORRELATED: return params[1];
    case ROWS_SEARCHED: return params[0] || params[1];
    case ROWS_RANKED:
    case ROWS_PERMUTED: return step->at[AT_KEY] || params[0] || params[1];
    case ROWS_SHUFFLED: return step->at[AT_KEY] || (params[1] && !step->at[AT_INDEX]);
    default: return false;
  }
}

static void file_axis(row_plan *layout, plan_axis next) {
  axis_set *set = changes_table(layout->method, &next.step) ? &layout->outer : &layout->inner;
  if (layout->method == ROWS_SHUFFLED && set == &layout->inner && !next.step.at[AT_INDEX])
    set = &layout->slab;
  if (next.extent > 1) set->at[set->count++] = next;
}

static void find_classes(const dlrand_request *request, row_plan *layout) {
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  const int shuffled = dlrand_shuffled_axis(request);
  const DLTensor *row = shuffled < 0 ? dlrand_row_param(request) : dlrand_param_tensor(request, 0);
  layout->row_param = -1;
  layout->classes = 1;
  layout->class_step = 0;
  layout->out_step = op->event_rank ? dlrand_byte_stride(request->out, request->out->ndim - 1) : 0;
  if (!row) return;
  const int axis = shuffled < 0 ? row->ndim - 1 : shuffled;
  layout->row_param = shuffled < 0 && !dlrand_param_kind(op, 0)->event_rank;
  layout->classes = row->shape[axis];
  layout->class_step = dlrand_byte_stride(row, axis);
}

void plan_rows(const dlrand_request *request, row_plan *result) {
  result->request = request;
  result->method = find_row_method(request);
  result->generator = generator_of(request);
  result->wide = result->generator == PHILOX ? dlrand_is_wide(request)
                                             : arithmetic_format(request) == DLRAND_FORMAT_F64;
  result->run_length = dlrand_run_length(request);
  result->out = dlrand_output_of(request->out->dtype);
  result->domain = dlrand_domain_of(request->op);
  if (request->op == DLRAND_OP_CHOICE) result->domain += choice_sub_draw(result->method);
  find_classes(request, result);
  plan_axis along;
  axis_set others;
  reduce_axes(request, &result->start, &along, &others);
  result->inner.count = result->outer.count = result->slab.count = 0;
  file_axis(result, along);
  for (int i = 0; i < others.count; i++) file_axis(result, others.at[i]);
  result->tables = axes_product(&result->outer);
  result->samples_per_table = axes_product(&result->inner);
}
