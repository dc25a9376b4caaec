// A call whose parameters are not trivially valid: completing them, checking them, and then
// drawing.
#include "parameters.h"
#include "abi/private/measuring.h"
#include "elements.h"
#include "limit_laws.h"

#include <dlrand/philox_params.h>

// With this many classes for each sample, the draw tells of a bad row sooner than reading them.
enum { CLASSES_TO_SKIP = 64 };

// With fewer elements, a pass over a parameter takes less time than setting up its measurement.
enum { ELEMENTS_TO_MEASURE = 4096 };

typedef struct judged_call {
  draw_call call; // With `params`, as the plugin gets them.
  dlrand_param params[DLRAND_MAX_PARAMS];
  dlrand_request given; // With `given_params`, whose limits are as the caller gave them.
  dlrand_param given_params[DLRAND_MAX_PARAMS];
  sample_rules rules;
  read_param read[DLRAND_MAX_PARAMS];
  dlrand_measured_range ranges[DLRAND_MAX_PARAMS]; // Those that the draw has told.
  temporary copies[DLRAND_MAX_PARAMS], originals[2], moved[2], picks, host_picks;
} judged_call;

static void fill_in_default_bounds(judged_call *job) {
  for (int i = 0; job->given.op == DLRAND_OP_TRUNCATED_NORMAL && i < 2; i++) {
    job->rules.default_bound[i] = job->given_params[i].kind == DLRAND_PARAM_NONE;
    if (job->rules.default_bound[i]) job->given_params[i] = dlrand_default_bound(i);
  }
}

// An empty range is enough for an empty output, so the plugin gets its one end instead.
static void close_empty_range(judged_call *job) {
  const dlrand_param *bounds = job->given_params;
  if (job->given.op == DLRAND_OP_RANDINT && dlrand_is_empty(job->given.out) &&
      bounds[0].kind <= DLRAND_PARAM_UINT64 && bounds[1].kind <= DLRAND_PARAM_UINT64 &&
      bounds[0].value.u64 == bounds[1].value.u64)
    job->given.flags |= DLRAND_INCLUSIVE_HIGH;
}

static void start(const draw_call *call, judged_call *job) {
  const size_t bytes = call->request.param_count * sizeof(dlrand_param);
  job->given = call->request;
  job->given.params = memcpy(job->given_params, call->request.params, bytes);
  job->rules = (sample_rules){.request = &job->given};
  fill_in_default_bounds(job);
  close_empty_range(job);
  job->call = *call;
  job->call.request = job->given;
  job->call.request.params = memcpy(job->params, job->given_params, bytes);
  dlrand_move_scalars_into_range(job->given.op, job->params);
  for (int i = 0; i < DLRAND_MAX_PARAMS; i++) {
    job->read[i].tensor = NULL;
    job->ranges[i].is_known = false;
    job->copies[i].memory = NULL;
  }
  for (int i = 0; i < 2; i++) job->originals[i].memory = job->moved[i].memory = NULL;
  job->picks.memory = job->host_picks.memory = NULL;
}

static void finish(judged_call *job) {
  for (int i = 0; i < DLRAND_TENSOR_SLOTS; i++) dlrand_free_temporary(&job->call, &job->copies[i]);
  for (int i = 0; i < 2; i++) {
    dlrand_free_temporary(&job->call, &job->originals[i]);
    dlrand_free_temporary(&job->call, &job->moved[i]);
  }
  dlrand_free_temporary(&job->call, &job->picks);
  dlrand_free_temporary(&job->call, &job->host_picks);
}

static bool is_search(const dlrand_request *request) {
  return request->op == DLRAND_OP_CATEGORICAL || request->op == DLRAND_OP_SAMPLE_TOKENS ||
         request->op == DLRAND_OP_SAMPLE_TOKENS_WITH_LOGPROBS ||
         (request->op == DLRAND_OP_CHOICE && request->params[2].value.u64);
}

// Nothing can be picked from no classes, although a plugin takes no such row.
static bool picks_nothing_from_nothing(const dlrand_request *request) {
  const bool picks = request->op == DLRAND_OP_CATEGORICAL || request->op == DLRAND_OP_CHOICE;
  const DLTensor *row = picks && dlrand_is_empty(request->out) ? dlrand_row_param(request) : NULL;
  return row && dlrand_check_shape("", row, NULL) == DLRAND_OK && row->ndim &&
         !row->shape[row->ndim - 1];
}

// An input is mostly data, and any integer seeds or folds, but for threefry's, of 32 bits.
static bool has_rules(const dlrand_request *request, uint32_t param) {
  const DLTensor *tensor = dlrand_param_tensor(request, param);
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  if (!tensor) return false;
  if (dlrand_needs_finite_input(request)) return true;
  if (op->writes_keys) return tensor->dtype.bits == 64 && dlrand_is_generator(request, "threefry");
  return dlrand_is_elementwise(op, param) || dlrand_param_kind(op, param)->event_rank;
}

static extremes extremes_of_range(dlrand_measured_range range, DLDataType dtype) {
  if (dtype.bits == 64)
    return (extremes){dlrand_bits64(range.least), dlrand_bits64(range.greatest)};
  return (extremes){dlrand_bits32((float)range.least), dlrand_bits32((float)range.greatest)};
}

static dlrand_status read_params(judged_call *job, bool rows, dlrand_error *error) {
  const dlrand_op_info *op = dlrand_describe_op(job->given.op);
  for (uint32_t i = 0; i < op->param_count; i++) {
    if (!has_rules(&job->given, i) || rows == dlrand_is_elementwise(op, i)) continue;
    const DLTensor *copy = &job->copies[i].view.tensor;
    DLRAND_TRY(dlrand_read_on_host(&job->call, dlrand_param_tensor(&job->given, i), &job->copies[i],
                                   error));
    job->read[i] = (read_param){copy, job->ranges[i].is_known
                                          ? extremes_of_range(job->ranges[i], copy->dtype)
                                          : dlrand_tensor_extremes(job->call.backend, copy)};
  }
  return DLRAND_OK;
}

static dlrand_status name_the_way_round(dlrand_status status, dlrand_error *error) {
  if (status != DLRAND_INVALID_ARGUMENT || !error) return status;
  const size_t used = strlen(error->message);
  (void)snprintf(error->message + used, sizeof error->message - used,
                 ". To draw regardless, pass " DLRAND_UNCHECKED);
  return status;
}

static dlrand_status check_elements(judged_call *job, dlrand_error *error) {
  DLRAND_TRY(read_params(job, false, error));
  return name_the_way_round(dlrand_check_elements(&job->rules, job->read, error), error);
}

static dlrand_status check_rows(judged_call *job, dlrand_error *error) {
  DLRAND_TRY(read_params(job, true, error));
  if (dlrand_needs_finite_input(&job->given))
    return name_the_way_round(dlrand_check_finite_input(&job->read[0], error), error);
  return name_the_way_round(dlrand_check_rows(&job->given, job->read, error), error);
}

static bool has_marker(const DLTensor *dense) {
  const uint64_t marker = UINT64_MAX >> (64 - dense->dtype.bits);
  const char *first = dlrand_first_element(dense);
  for (int64_t i = 0, count = (int64_t)dlrand_element_count(dense); i < count; i++)
    if (dlrand_load_unsigned(first + i * dlrand_element_bytes(dense), dense->dtype.bits) == marker)
      return true;
  return false;
}

// nx's sum of weights can overflow, which only its draw tells.
static bool is_checked_by_drawing(const dlrand_request *request) {
  const DLTensor *row = is_search(request) ? dlrand_row_param(request) : NULL;
  return row &&
         (dlrand_element_count(row) / CLASSES_TO_SKIP >= dlrand_element_count(request->out) ||
          dlrand_is_generator(request, "nx"));
}

// Draws aside, so that the output is untouched if a row turns out to be bad.
static dlrand_status search_aside(judged_call *job, dlrand_error *error) {
  const DLTensor *out = job->given.out, *row = dlrand_row_param(&job->given);
  DLRAND_TRY(dlrand_make_temporary(&job->call, out, true, &job->picks, error));
  draw_call aside = job->call;
  aside.request.out = &job->picks.view.tensor;
  if (!dlrand_same_layout(out, aside.request.out)) aside.request.scratch = NULL;
  const dlrand_status status = dlrand_generate_request(&aside, error);
  if (status != DLRAND_OK) return dlrand_finish_work(&aside, status, error);
  DLRAND_TRY(dlrand_read_on_host(&aside, aside.request.out, &job->host_picks, error));
  if (has_marker(&job->host_picks.view.tensor)) {
    DLRAND_TRY(check_rows(job, error));
    const uint64_t last_class = (uint64_t)row->shape[row->ndim - 1] - 1;
    if (last_class != UINT64_MAX >> (64 - out->dtype.bits))
      return name_the_way_round(
          DLRAND_INVALID(error, "a row's weights add up to more than a %s holds; scale them down",
                         dlrand_dtype_text(row->dtype).text),
          error);
  }
  return dlrand_write_from_host(&job->call, out, &job->host_picks.view.tensor, error);
}

// The plugin's way to measure the parameters as it draws, if the checks may wait for that and would
// gain by it. Otherwise NULL. Such a draw must change nothing but the disposable output.
static const dlrand_measuring *find_measuring(const draw_call *call) {
  const dlrand_request *request = &call->request;
  const uint64_t elements = dlrand_element_count(request->out);
  if (!(call->options->check_flags & DLRAND_DISPOSABLE_OUTPUT) || elements < ELEMENTS_TO_MEASURE ||
      request->state || dlrand_describe_op(request->op)->family == DLRAND_FAMILY_ROW_OP ||
      dlrand_has_limit_laws(request->op) || !dlrand_runs_on_host(call))
    return NULL;
  bool gains = false;
  for (uint32_t i = 0; i < request->param_count; i++) {
    const DLTensor *tensor = dlrand_param_tensor(request, i);
    if (!tensor) continue;
    // A valid parameter is apart from the output, or the very same elements.
    if (dlrand_first_element(tensor) == dlrand_first_element(request->out)) return NULL;
    gains |= has_rules(request, i) && dlrand_element_count(tensor) == elements;
  }
  return gains ? call->backend->plugin->find_extension(DLRAND_MEASURING_EXTENSION,
                                                       DLRAND_MEASURING_REVISION)
               : NULL;
}

static dlrand_status generate_then_check(judged_call *job, const dlrand_measuring *measuring,
                                         dlrand_error *error) {
  const draw_call *call = &job->call;
  DLRAND_TRY(measuring->generate(call->backend->device, call->generator, &call->request,
                                 job->ranges, error));
  DLRAND_TRY(check_elements(job, error));
  return check_rows(job, error);
}

static bool is_out_of_range(const judged_call *job, uint32_t param) {
  const read_param *read = &job->read[param];
  if (!read->tensor) return false;
  const double least = dlrand_load_real(&read->ends.least, read->tensor->dtype);
  const double greatest = dlrand_load_real(&read->ends.greatest, read->tensor->dtype);
  return dlrand_nearest_in_range(job->given.op, param, least) > least ||
         dlrand_nearest_in_range(job->given.op, param, greatest) < greatest;
}

static dlrand_status generate_with_limits(judged_call *job, dlrand_error *error) {
  static const double zero = 0;
  const DLTensor only_zero = dlrand_host_tensor((void *)&zero, DLRAND_FLOAT64, 0, NULL);
  const DLTensor *shapes[2] = {NULL, NULL};
  for (uint32_t i = 0; i < 2 && i < job->given.param_count; i++) {
    const dlrand_param *given = &job->given_params[i];
    if (given->value.u64 != job->params[i].value.u64 && dlrand_scalar_real(given) == 0)
      shapes[i] = &only_zero;
    if (!is_out_of_range(job, i)) continue;
    DLRAND_TRY(dlrand_move_tensor_into_range(&job->call, i, job->read[i].tensor, &job->originals[i],
                                             &job->moved[i], error));
    job->params[i] = dlrand_tensor(&job->moved[i].view.tensor);
    shapes[i] = &job->originals[i].view.tensor;
  }
  if ((!shapes[0] && !shapes[1]) || dlrand_is_empty(job->given.out))
    return dlrand_generate_request(&job->call, error);
  DLRAND_TRY(dlrand_refuse_capture(
      &job->call, "the limit for a shape of 0 is written by the host, which needs a wait", error));
  DLRAND_TRY(dlrand_finish_work(&job->call, dlrand_generate_request(&job->call, error), error));
  return dlrand_write_limits(&job->call, shapes, error);
}

// It prepares if `scratch_bytes` is set, and otherwise generates.
static dlrand_status judge_and_serve(judged_call *job, uint64_t *scratch_bytes,
                                     dlrand_error *error) {
  const dlrand_request *request = &job->call.request;
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  const uint64_t flags = job->call.options->check_flags;
  if (picks_nothing_from_nothing(request)) {
    if (scratch_bytes) *scratch_bytes = 0;
    return dlrand_check_tensor("out", request->out, op->types, job->call.backend->info->device,
                               error);
  }
  if (flags & DLRAND_NO_CHECK)
    return scratch_bytes ? dlrand_prepare_request(&job->call, scratch_bytes, error)
                         : generate_with_limits(job, error);
  uint64_t needed = 0;
  DLRAND_TRY(dlrand_prepare_request(&job->call, &needed, error)); // Only a valid request is read.
  bool has_tensors = false, has_elements = false;
  for (uint32_t i = 0; i < op->param_count; i++) {
    has_tensors |= has_rules(request, i);
    has_elements |= dlrand_param_tensor(request, i) && dlrand_is_elementwise(op, i);
  }
  const bool reads = has_tensors && !dlrand_is_empty(request->out) &&
                     (!scratch_bytes || flags & DLRAND_CHECK_ELEMENTS);
  if (reads && !dlrand_runs_on_host(&job->call))
    DLRAND_TRY(dlrand_refuse_capture(&job->call,
                                     "checking tensor parameters needs a wait for the device; to "
                                     "mark bad elements instead, pass " DLRAND_UNCHECKED,
                                     error));
  const dlrand_measuring *measuring = reads && !scratch_bytes ? find_measuring(&job->call) : NULL;
  if (measuring) return generate_then_check(job, measuring, error);
  if (reads || !has_elements) DLRAND_TRY(check_elements(job, error));
  if (reads && !scratch_bytes && is_checked_by_drawing(request)) return search_aside(job, error);
  if (reads) DLRAND_TRY(check_rows(job, error));
  if (!scratch_bytes) return generate_with_limits(job, error);
  *scratch_bytes = needed;
  return DLRAND_OK;
}

DLRAND_NOINLINE static dlrand_status
serve_in_default_mode(const draw_call *call, uint64_t *scratch_bytes, dlrand_error *error) {
  judged_call job;
  start(call, &job);
  const dlrand_status status = judge_and_serve(&job, scratch_bytes, error);
  finish(&job);
  return status;
}

dlrand_status dlrand_check_params_and_run(const draw_call *call, uint64_t *scratch_bytes,
                                          dlrand_error *error) {
  const dlrand_request *request = &call->request;
  if (request->param_count != dlrand_describe_op(request->op)->param_count) // The plugin says so.
    return dlrand_prepare_request(call, &(uint64_t){0}, error);
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = serve_in_default_mode(call, scratch_bytes, error);
  dlrand_leave_float_mode(mode);
  return status;
}
