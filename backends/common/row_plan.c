#include "row_plan.h"

#include <dlrand/kernel/permutation.h>
#include <dlrand/validate.h>
#include <dlrand/values.h>

row_algorithm find_row_algorithm(const dlrand_request *request) {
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

static uint32_t choice_sub_draw(row_algorithm algorithm) {
  switch (algorithm) {
    case ROWS_PERMUTED: return DLRAND_CHOICE_PERMUTED;
    case ROWS_SEARCHED: return DLRAND_CHOICE_SEARCHED;
    case ROWS_RANKED: return DLRAND_CHOICE_RANKED;
    default: return DLRAND_CHOICE_EVEN;
  }
}

static bool changes_table(row_algorithm algorithm, const position *step) {
  const int64_t *params = step->at + AT_PARAM;
  switch (algorithm) {
    case ROWS_CORRELATED: return params[1];
    case ROWS_SEARCHED: return params[0] || params[1];
    case ROWS_RANKED:
    case ROWS_PERMUTED: return step->at[AT_KEY] || params[0] || params[1];
    case ROWS_SHUFFLED: return step->at[AT_KEY] || (params[1] && !step->at[AT_INDEX]);
    default: return false;
  }
}

static void file_axis(row_plan *plan, plan_axis next) {
  axis_set *set = changes_table(plan->algorithm, &next.step) ? &plan->outer : &plan->inner;
  if (plan->algorithm == ROWS_SHUFFLED && set == &plan->inner && !next.step.at[AT_INDEX])
    set = &plan->copy_axes;
  if (next.extent > 1) set->at[set->count++] = next;
}

static void find_classes(const dlrand_request *request, row_plan *plan) {
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  const int shuffled = dlrand_shuffled_axis(request);
  const DLTensor *row = shuffled < 0 ? dlrand_row_param(request) : dlrand_param_tensor(request, 0);
  plan->row_param = -1;
  plan->classes = 1;
  plan->class_step = 0;
  plan->out_step = op->event_rank ? dlrand_byte_stride(request->out, request->out->ndim - 1) : 0;
  if (!row) return;
  const int axis = shuffled < 0 ? row->ndim - 1 : shuffled;
  plan->row_param = shuffled < 0 && !dlrand_param_kind(op, 0)->event_rank;
  plan->classes = row->shape[axis];
  plan->class_step = dlrand_byte_stride(row, axis);
}

void plan_rows(const dlrand_request *request, row_plan *result) {
  result->request = request;
  result->algorithm = find_row_algorithm(request);
  result->generator = generator_of(request);
  result->wide = result->generator == PHILOX ? dlrand_is_wide(request)
                                             : arithmetic_format(request) == DLRAND_FORMAT_F64;
  result->run_length = dlrand_run_length(request);
  result->out = dlrand_output_of(request->out->dtype);
  result->domain = dlrand_domain_of(request->op);
  if (request->op == DLRAND_OP_CHOICE) result->domain += choice_sub_draw(result->algorithm);
  find_classes(request, result);
  plan_axis along;
  axis_set others;
  reduce_axes(request, &result->start, &along, &others);
  result->inner.count = result->outer.count = result->copy_axes.count = 0;
  file_axis(result, along);
  for (int i = 0; i < others.count; i++) file_axis(result, others.at[i]);
  result->tables = axes_product(&result->outer);
  result->samples_per_table = axes_product(&result->inner);
}
