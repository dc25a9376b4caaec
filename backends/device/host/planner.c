#include "planner.h"
#include "device/kernels/laws.h"
#include "passes.h"

#include <dlrand/validate.h>
#include <dlrand/values.h>

_Static_assert(sizeof(launch) + (BUFFER_COUNT + 1) * sizeof(uint64_t) <= 1024,
               "OpenCL promises only 1024 bytes of arguments");

static launch_buffer measure(const char *name, const DLTensor *tensor) {
  if (!tensor) return (launch_buffer){name, NULL, 0, 0};
  const dlrand_reach reach = dlrand_reach_of(tensor);
  const int64_t first = (int64_t)tensor->byte_offset;
  return (launch_buffer){name, tensor, first + reach.start, first + reach.end};
}

dlrand_status check_buffer_bounds(const launch_buffer *buffer, int64_t first, int64_t end,
                                  dlrand_error *error) {
  if (buffer->first >= first && buffer->end <= end) return DLRAND_OK;
  return DLRAND_INVALID(error,
                        "%s does not fit its buffer: it covers bytes %" PRId64 " to %" PRId64
                        " of an allocation of %" PRId64,
                        buffer->name, buffer->first - first, buffer->end - first, end - first);
}

static launch_param encode_param(const dlrand_request *request, uint32_t which) {
  const dlrand_param *param = &request->params[which];
  if (param->kind == DLRAND_PARAM_TENSOR) {
    const DLDataType dtype = param->value.tensor->dtype;
    return (launch_param){0, true, dtype.bits / 8U, dtype.code == kDLInt, dlrand_format_of(dtype)};
  }
  if (dlrand_param_kind(dlrand_describe_op(request->op), which)->accepts != DLRAND_REAL_PARAM)
    return (launch_param){param->value.u64, false, 8, param->kind == DLRAND_PARAM_INT64, 0};
  const double value = param->kind == DLRAND_PARAM_NONE ? 0 : dlrand_scalar_real(param);
  // Rounded here, so that a thread beside a tensor parameter need not do it for each element.
  if (dlrand_describe_op(request->op)->family == DLRAND_FAMILY_CONTINUOUS &&
      !dlrand_is_wide(request))
    return (launch_param){dlrand_bits32((float)value), false, 4, false, DLRAND_FORMAT_F32};
  return (launch_param){dlrand_bits64(value), false, 8, false, 0};
}

static void encode_params(const dlrand_request *request, launch *job) {
  const dlrand_param *params = request->params;
  const DLDataType dtype = request->out->dtype;
  for (uint32_t i = 0; i < LAUNCH_PARAMS; i++)
    job->params[i] =
        i < request->param_count ? encode_param(request, i) : (launch_param){.bytes = 8};
  job->one = dlrand_bits_of_one(dlrand_type_of(dtype));
  job->most = dlrand_output_of(dtype).most;
  job->op = request->op;
  job->format =
      generator_of(request) == PHILOX ? dlrand_format_of(dtype) : arithmetic_format(request);
  job->domain = dlrand_domain_of(request->op);
  for (int i = 0; i < LAUNCH_PARAMS; i++) job->has_tensors |= job->params[i].is_tensor;
  if (request->op == DLRAND_OP_RADEMACHER) {
    job->params[0].bits = dlrand_bits64(0.5);
    job->zero = dlrand_bits_of_minus_one(dlrand_type_of(dtype));
  }
  job->is_signed = dtype.code == kDLInt;
  job->inclusive = request->flags & DLRAND_INCLUSIVE_HIGH;
  if (request->op == DLRAND_OP_FOLD_IN_STRING) {
    const dlrand_block digest = dlrand_digest_string(params[0].value.string, params[0].length);
    for (int i = 0; i < 2; i++) job->params[i].bits = dlrand_block_half(digest, i);
  }
}

static void encode_keys(const dlrand_request *request, launch *job) {
  const DLTensor *keys = request->key_batch, *out = request->out;
  job->stream =
      (dlrand_stream){request->key.words.u64[0], request->key.words.u64[1], request->counter_xor};
  job->key_word_bytes = keys ? keys->dtype.bits / 8U : 0;
  job->key_word_step = keys ? dlrand_byte_stride(keys, keys->ndim - 1) : 0;
  job->out_word_bytes = out->dtype.bits / 8U;
  job->out_word_step = dlrand_byte_stride(out, out->ndim - 1);
}

static launch_place encode_place(position place) {
  launch_place result = {
      .index = place.at[AT_INDEX], .out = place.at[AT_OUT], .key = place.at[AT_KEY]};
  for (int i = 0; i < LAUNCH_PARAMS; i++) result.params[i] = place.at[AT_PARAM + i];
  return result;
}

static void add_axis(launch *job, int64_t extent, launch_place step) {
  job->axes[job->axis_count++] =
      (launch_axis){(uint64_t)extent, dlrand_reciprocal64((uint64_t)extent), step};
  job->units *= (uint64_t)extent;
}

// The most units that any row spans.
static int64_t row_units(int64_t lanes, int64_t count, position start, const plan_axis *along,
                         const axis_set *others) {
  const int64_t last_lane = lanes - 1;
  int64_t skip = start.at[AT_INDEX] & last_lane;
  for (int i = 0; i < others->count; i++)
    if (others->at[i].step.at[AT_INDEX] & last_lane) skip = last_lane;
  return (skip + along->extent + count - 1) / count;
}

static void set_spare_axes_aside(axis_set *others, launch_plan *plan) {
  plan->spare.count = 0;
  plan->place_count = 1;
  while (others->count > LAUNCH_AXES - 1) {
    int shortest = others->count - 1;
    for (int i = shortest; i-- > 0;)
      if (others->at[i].extent < others->at[shortest].extent) shortest = i;
    plan->place_count *= others->at[shortest].extent;
    plan->spare.at[plan->spare.count++] = take_axis(others, shortest);
  }
}

// Axes go in order of memory, the row's units among them, so that neighbouring threads write
// neighbouring bytes even if the output is transposed.
static void encode_axes(int64_t units, const plan_axis *along, const axis_set *others,
                        launch *job) {
  job->units = 1;
  job->axis_count = 0;
  int i = 0;
  for (; i < others->count && memory_step(&others->at[i]) < memory_step(along); i++)
    add_axis(job, others->at[i].extent, encode_place(others->at[i].step));
  if (units > 1 || !others->count) add_axis(job, units, (launch_place){.unit = 1});
  for (; i < others->count; i++)
    add_axis(job, others->at[i].extent, encode_place(others->at[i].step));
}

static void start_pass(int64_t units, const plan_axis *along, axis_set *others, launch_plan *plan) {
  set_spare_axes_aside(others, plan);
  encode_axes(units, along, others, &plan->job);
  plan->job.length = along->extent;
  plan->job.along = encode_place(along->step);
  plan->next_place = 0;
}

static void start_row_pass(launch_plan *plan) {
  pass_shape shape;
  shape_pass(&plan->rows, plan->pass, &plan->job.rows, &shape);
  start_pass(shape.units, &shape.along, &shape.axes, plan);
}

static void plan_elements(const dlrand_request *request, int vector_blocks, launch_plan *plan) {
  launch *job = &plan->job;
  plan_axis along;
  axis_set others;
  reduce_axes(request, &plan->origin, &along, &others);
  for (int i = 0; i < LAUNCH_PARAMS; i++) job->params_vary |= along.step.at[AT_PARAM + i] != 0;
  const int64_t lanes = kernel_unit_values(plan->kernel, 0);
  if (plan->kernel <= LAST_BASIC_KERNEL) {
    const kernel_variant variant = describe_kernel(plan->kernel)->variant;
    if (!job->has_tensors && variant.op >= KERNEL_UNIFORM)
      job->scalar_law = prepare_law(variant, job, job->params[0].bits, job->params[1].bits);
    plan->kernel += !job->has_tensors && !others.count &&
                    (along.extent == 1 || along.step.at[AT_OUT] == variant.bytes);
  } else if (request->op == DLRAND_OP_DROPOUT) {
    job->scalar_law =
        (dlrand_is_wide(request) ? dropout_law_64 : dropout_law_32)(job->params[1].bits);
  } else {
    job->draws = needed_draws(request);
  }
  start_pass(row_units(lanes, kernel_unit_values(plan->kernel, vector_blocks), plan->origin, &along,
                       &others),
             &along, &others, plan);
}

// Returns the bytes of scratch.
static uint64_t plan_over_rows(const dlrand_request *request, launch_plan *plan) {
  plan_rows(request, &plan->rows);
  plan->origin = plan->rows.start;
  plan->job.domain = plan->rows.domain;
  plan->pass_count = plan_passes(&plan->rows, &plan->job.rows);
  start_row_pass(plan);
  return table_scratch_bytes(&plan->rows, &plan->job.rows);
}

static void find_buffers(const dlrand_request *request, const DLTensor *scratch,
                         launch_plan *plan) {
  launch_buffer *buffers = plan->buffers;
  buffers[BUFFER_OUT] = measure("out", request->out);
  buffers[BUFFER_KEYS] = measure("key_batch", request->key_batch);
  for (uint32_t i = 0; i < LAUNCH_PARAMS; i++)
    buffers[BUFFER_PARAM + i] =
        measure(dlrand_describe_op(request->op)->params[i].name, dlrand_param_tensor(request, i));
  for (int i = 0; i < BUFFER_SCRATCH; i++)
    if (buffers[i].tensor) plan->origin.at[AT_OUT + i] += (int64_t)buffers[i].tensor->byte_offset;
  buffers[BUFFER_SCRATCH] = measure("scratch", scratch);
  plan->job.rows.scratch_start = buffers[BUFFER_SCRATCH].first;
}

dlrand_status plan_launches(const dlrand_request *request, int vector_blocks, DLDevice device,
                            uint64_t *scratch_bytes, launch_plan *result, dlrand_error *error) {
  result->job = (launch){0};
  encode_params(request, &result->job);
  encode_keys(request, &result->job);
  result->kernel = find_kernel(request);
  result->pass = 0;
  result->pass_count = 1;
  uint64_t needed = 0;
  if (dlrand_describe_op(request->op)->family == DLRAND_FAMILY_ROW_OP)
    needed = plan_over_rows(request, result);
  else
    plan_elements(request, vector_blocks, result);
  if (needed == UINT64_MAX)
    return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY,
                       "the request needs more than 2^60 bytes of scratch");
  if (scratch_bytes)
    *scratch_bytes = needed;
  else if (needed)
    DLRAND_TRY(dlrand_check_scratch(request, needed, device, error));
  find_buffers(request, needed && !scratch_bytes ? request->scratch : NULL, result);
  return DLRAND_OK;
}

bool next_launch(launch_plan *plan) {
  if (plan->next_place == plan->place_count) {
    if (++plan->pass == plan->pass_count) return false;
    start_row_pass(plan);
  }
  position start = plan->origin;
  int64_t number = plan->next_place++;
  for (int i = 0; number; i++) {
    advance(&start, &plan->spare.at[i], number % plan->spare.at[i].extent);
    number /= plan->spare.at[i].extent;
  }
  plan->job.start = encode_place(start);
  return true;
}

dlrand_status after_launch(int64_t number, dlrand_status status, dlrand_error *error) {
  if (status == DLRAND_OK || number == 0) return status;
  if (error) error->status = DLRAND_DEVICE_FAULT;
  return DLRAND_DEVICE_FAULT;
}

uint32_t gpu_groups(uint64_t units, uint64_t resident, uint64_t group_size) {
  enum { MOST_UNITS_PER_THREAD = 8, MOST_THREADS = 1 << 30 }; // Some devices count in 32 bits.
  uint64_t per_thread = units / resident + (units < resident);
  if (per_thread > MOST_UNITS_PER_THREAD) per_thread = MOST_UNITS_PER_THREAD;
  const uint64_t threads = (units + per_thread - 1) / per_thread;
  return (uint32_t)(((threads < MOST_THREADS ? threads : MOST_THREADS) + group_size - 1) /
                    group_size);
}
