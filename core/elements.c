// DLRAND_CHECK_ELEMENTS: refusing the parameter elements that would give a marker. The rules are
// the generator's, so it is asked whether it would take an element as a scalar.
#include "call.h"
#include "extremes.h"

#include <dlrand/philox_params.h>

// A request with scalars in the place of its elementwise tensor parameters.
typedef struct probe {
  draw_call call;
  dlrand_param params[DLRAND_MAX_PARAMS];
  const DLTensor *tensors[DLRAND_MAX_PARAMS]; // Those that were replaced.
} probe;

static dlrand_param scalar_at(const void *element, DLDataType dtype) {
  if (dtype.code > kDLUInt) return dlrand_real(dlrand_load_real(element, dtype));
  const dlrand_integer value = dlrand_load_integer(element, dtype);
  return value.negative ? dlrand_int((int64_t)value.bits) : dlrand_uint(value.bits);
}

static dlrand_status ask(const draw_call *call, dlrand_error *error) {
  uint64_t scratch_bytes = 0;
  return dlrand_prepare_call(call, &scratch_bytes, error);
}

// Adds a row-major position in `shape` to the message of `cause`.
static dlrand_status fail_at(const int64_t *shape, int rank, uint64_t position,
                             const dlrand_error *cause, dlrand_error *error) {
  if (!rank) return DLRAND_FAIL(error, cause->status, "%s", cause->message);
  int64_t index[DLRAND_MAX_RANK];
  for (int axis = rank - 1; axis >= 0; position /= (uint64_t)shape[axis--])
    index[axis] = (int64_t)(position % (uint64_t)shape[axis]);
  return DLRAND_FAIL(error, cause->status, "at index %s, %.800s",
                     dlrand_list_text(index, rank).text, cause->message);
}

// Each rule allows an interval of one parameter, or of the gap between the first two. So all is
// well if the first's greatest goes with the others' least, and the reverse.
static bool corners_pass(probe *trial) {
  extremes ends[DLRAND_MAX_PARAMS] = {{0, 0}};
  for (int corner = 0; corner < 2; corner++) {
    for (int i = 0; i < DLRAND_MAX_PARAMS; i++) {
      if (!trial->tensors[i]) continue;
      if (!corner) ends[i] = dlrand_tensor_extremes(trial->tensors[i]);
      trial->params[i] = scalar_at(corner == (i > 0) ? &ends[i].greatest : &ends[i].least,
                                   trial->tensors[i]->dtype);
    }
    if (ask(&trial->call, NULL) != DLRAND_OK) return false;
  }
  return true;
}

static dlrand_status check_each_sample(probe *trial, dlrand_error *error) {
  const dlrand_request *request = &trial->call.request;
  const int rank = dlrand_sample_rank(request);
  int64_t shape[DLRAND_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    shape[axis] = 1;
    for (int i = 0; i < DLRAND_MAX_PARAMS; i++)
      if (trial->tensors[i] &&
          dlrand_stride(trial->tensors[i], axis - rank + trial->tensors[i]->ndim))
        shape[axis] = request->out->shape[axis];
  }
  dlrand_error cause = DLRAND_ERROR_INIT;
  for (uint64_t position = 0, end = dlrand_product(shape, rank); position < end; position++) {
    for (int i = 0; i < DLRAND_MAX_PARAMS; i++)
      if (trial->tensors[i])
        trial->params[i] = scalar_at(dlrand_element_at(trial->tensors[i], 0, shape, rank, position),
                                     trial->tensors[i]->dtype);
    // philox's rules are the strictest, and far quicker to ask than a plugin.
    if (dlrand_check_philox_params(request, NULL) && ask(&trial->call, &cause))
      return fail_at(shape, rank, position, &cause, error);
  }
  return DLRAND_OK;
}

static dlrand_status check_elementwise(const draw_call *call, dlrand_error *error) {
  const dlrand_op_info *op = dlrand_describe_op(call->request.op);
  probe trial = {.call = *call};
  trial.call.request.params = trial.params;
  bool any = false;
  for (uint32_t i = 0; i < op->param_count; i++) {
    trial.params[i] = call->request.params[i];
    if (dlrand_param_kind(op, i)->forms == DLRAND_AS_EITHER)
      trial.tensors[i] = dlrand_param_tensor(&call->request, i);
    any |= trial.tensors[i] != NULL;
  }
  return !any || corners_pass(&trial) ? DLRAND_OK : check_each_sample(&trial, error);
}

static bool allows(const dlrand_request *request, dlrand_kind kind, double value) {
  const dlrand_output out = dlrand_output_of(request->out->dtype);
  return dlrand_is_wide(request) ? dlrand_allows64(kind, value, value, out)
                                 : dlrand_allows32(kind, (float)value, (float)value, out);
}

static dlrand_status check_weights(const dlrand_request *request, tensor_line row,
                                   const double ends[2], dlrand_error *error) {
  if (!(ends[0] >= 0) || !isfinite(ends[1]))
    return DLRAND_INVALID(error, "p has %s; a weight must be finite, and at least 0",
                          dlrand_real_text(ends[ends[0] >= 0]).text);
  if (ends[1] == 0) return DLRAND_INVALID(error, "p has no weight above 0");
  if (request->op != DLRAND_OP_CHOICE || request->params[2].value.u64 || ends[0] > 0)
    return DLRAND_OK;
  if (strcmp(request->key.generator, "nx") == 0) return DLRAND_OK; // It goes on to the zeros.
  uint64_t drawable = 0;
  for (int64_t i = 0; i < row.length; i++)
    drawable += dlrand_load_real(row.first + i * row.byte_step, row.dtype) > 0;
  if (drawable > dlrand_largest_index(request)) return DLRAND_OK;
  return DLRAND_INVALID(error,
                        "p has %" PRIu64 " above 0 among its weights, but the output needs %" PRIu64
                        ", since nothing is drawn twice",
                        drawable, dlrand_largest_index(request) + 1);
}

static dlrand_status check_row(const dlrand_request *request, const char *name, tensor_line row,
                               dlrand_error *error) {
  const extremes bits = dlrand_line_extremes(row);
  const double ends[2] = {dlrand_load_real(&bits.least, row.dtype),
                          dlrand_load_real(&bits.greatest, row.dtype)};
  if (dlrand_describe_op(request->op)->types == DLRAND_INTEGER_TYPES)
    return check_weights(request, row, ends, error);
  const dlrand_kind kind =
      request->op == DLRAND_OP_DIRICHLET ? DLRAND_KIND_SHAPE : DLRAND_KIND_LOCATION;
  for (int i = 0; i < 2; i++)
    if (!allows(request, kind, ends[i]))
      return DLRAND_INVALID(error, "%s has %s; each entry must be %s", name,
                            dlrand_real_text(ends[i]).text, dlrand_describe_kind(kind)->allowed);
  return DLRAND_OK;
}

static dlrand_status check_rows(const dlrand_request *request, const dlrand_param_info *info,
                                const DLTensor *tensor, dlrand_error *error) {
  const int rank = tensor->ndim - 1;
  const uint64_t classes = (uint64_t)tensor->shape[rank];
  tensor_line row = {NULL, (int64_t)classes, dlrand_byte_stride(tensor, rank), tensor->dtype};
  dlrand_error cause = DLRAND_ERROR_INIT;
  for (uint64_t position = 0; position < dlrand_product(tensor->shape, rank); position++) {
    row.first = dlrand_element_at(tensor, 1, tensor->shape, rank, position);
    if (info->kind == DLRAND_KIND_MATRIX) row.length = (int64_t)(position % classes) + 1;
    if (check_row(request, info->name, row, &cause))
      return fail_at(tensor->shape, rank, position, &cause, error);
  }
  return DLRAND_OK;
}

DLRAND_NOINLINE static dlrand_status check_in_default_mode(const draw_call *call,
                                                           dlrand_error *error) {
  const dlrand_request *request = &call->request;
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  DLRAND_TRY(check_elementwise(call, error));
  if (op->op == DLRAND_OP_CATEGORICAL) return DLRAND_OK; // A bad row must not stop the batch.
  for (uint32_t i = 0; i < op->param_count; i++)
    if (dlrand_param_kind(op, i)->event_rank && dlrand_param_tensor(request, i))
      DLRAND_TRY(check_rows(request, &op->params[i], dlrand_param_tensor(request, i), error));
  return DLRAND_OK;
}

dlrand_status dlrand_check_elements(const draw_call *call, dlrand_error *error) {
  const dlrand_request *request = &call->request;
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  if (op->writes_keys || request->param_count != op->param_count || !request->params)
    return DLRAND_OK;
  bool any = false;
  for (uint32_t i = 0; i < op->param_count; i++) any |= dlrand_param_tensor(request, i) != NULL;
  // A request that is wrong in another way is left to the draw, which says why.
  if (!any || call->backend->info->device.device_type != kDLCPU || ask(call, NULL) ||
      dlrand_is_empty(request->out))
    return DLRAND_OK;
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = check_in_default_mode(call, error);
  dlrand_leave_float_mode(mode);
  return status;
}
