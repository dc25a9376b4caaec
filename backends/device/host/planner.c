#include "planner.h"
#include "device/kernels/laws.h"

#include <dlrand/validate.h>
#include <dlrand/values.h>

_Static_assert(LAUNCH_PARAMS - DLRAND_MAX_PARAMS >= 0 && LAUNCH_SLOTS - DLRAND_TENSOR_SLOTS == 0,
               "a launch must hold every parameter");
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
    return (launch_param){0, true, dtype.bits / 8, dtype.code == kDLInt,
                          (uint16_t)dlrand_format_of(dtype)};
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
  // The basic and threefry kernels decode two parameters, whether or not the op has them.
  job->params[0].bytes = job->params[1].bytes = 8;
  for (uint32_t i = 0; i < request->param_count; i++) job->params[i] = encode_param(request, i);
  job->one = dlrand_bits_of_one(dlrand_type_of(dtype));
  job->most = dlrand_output_of(dtype).most;
  job->op = request->op;
  job->domain = dlrand_domain_of(request->op);
  for (uint32_t i = 0; i < tensor_slots(request); i++) job->has_tensors |= job->params[i].is_tensor;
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

static launch_offsets encode_place(position place) {
  launch_offsets result = {.index = place.at[AT_INDEX],
                           .table = place.at[AT_ORDINAL],
                           .out = place.at[AT_OUT],
                           .key = place.at[AT_KEY]};
  for (int i = 0; i < LAUNCH_SLOTS; i++) result.params[i] = place.at[AT_PARAM + i];
  return result;
}

static void add_digit(launch *job, int64_t extent) {
  if (job->digits < LAUNCH_AXES)
    job->divisors[job->digits] =
        (launch_divisor){(uint64_t)extent, dlrand_reciprocal64((uint64_t)extent)};
  job->digits++;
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
  while (others->count > LAUNCH_AXES) {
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
  job->digits = 0;
  job->unit_digit = LAUNCH_AXES + 1;
  int closer = 0;
  while (closer < others->count && memory_step(&others->at[closer]) < memory_step(along)) closer++;
  for (int i = 0; i <= others->count; i++) {
    if (i == closer && (units > 1 || !others->count)) {
      job->unit_digit = job->digits;
      add_digit(job, units);
    }
    if (i == others->count) break;
    job->steps[i] = encode_place(others->at[i].step);
    add_digit(job, others->at[i].extent);
  }
}

static void start_pass(int64_t units, const plan_axis *along, axis_set *others, launch_plan *plan) {
  set_spare_axes_aside(others, plan);
  encode_axes(units, along, others, &plan->job);
  plan->job.length = along->extent;
  plan->job.along = encode_place(along->step);
  plan->next_place = 0;
}

static void start_row_pass(launch_plan *plan) {
  const row_plan *rows = &plan->rows;
  const row_kernel *kernel = plan->row_kernel;
  pass_shape shape;
  shape.units = 1;
  shape.along = (plan_axis){.extent = 1};
  shape.axes.count = 0;
  int64_t table_step = 1;
  for (int i = 0; i < rows->outer.count; table_step *= rows->outer.at[i++].extent) {
    plan_axis next = rows->outer.at[i];
    next.step.at[AT_ORDINAL] = table_step;
    insert_axis(&shape.axes, next);
  }
  if (plan->pass < plan->pass_count - 1) {
    shape.units = kernel->start_table_pass(plan->pass, &plan->job.rows);
  } else {
    plan->job.rows.pass = PASS_SAMPLES;
    for (int i = 0; i < rows->inner.count; i++) insert_axis(&shape.axes, rows->inner.at[i]);
    if (kernel && kernel->shape_samples) kernel->shape_samples(rows, &plan->job.rows, &shape);
  }
  start_pass(shape.units, &shape.along, &shape.axes, plan);
}

static void plan_elements(const dlrand_request *request, int vector_blocks, launch_plan *plan) {
  launch *job = &plan->job;
  plan_axis along;
  axis_set others;
  reduce_axes(request, &plan->origin, &along, &others);
  for (uint32_t i = 0; i < tensor_slots(request); i++)
    job->params_vary |= along.step.at[AT_PARAM + i] != 0;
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

// Returns the bytes of scratch, or UINT64_MAX if they overflow.
static uint64_t plan_over_rows(const dlrand_request *request, launch_plan *plan) {
  plan_rows(request, &plan->rows);
  plan->origin = plan->rows.start;
  plan->job.domain = plan->rows.domain;
  launch_rows *rows = &plan->job.rows;
  rows->classes = plan->rows.classes;
  rows->class_step = plan->rows.class_step;
  if (plan->row_kernel && plan->row_kernel->prepare)
    plan->pass_count += plan->row_kernel->prepare(&plan->rows, rows);
  start_row_pass(plan);
  uint64_t bytes = 0;
  if (__builtin_mul_overflow((uint64_t)plan->rows.tables,
                             (uint64_t)rows->table_entries * TABLE_ENTRY_BYTES, &bytes) ||
      bytes >> 60)
    return UINT64_MAX;
  return bytes ? bytes + SCRATCH_ALIGNMENT : 0;
}

static void find_buffers(const dlrand_request *request, const DLTensor *scratch,
                         launch_plan *plan) {
  launch_buffer *buffers = plan->buffers;
  buffers[BUFFER_OUT] = measure("out", request->out);
  buffers[BUFFER_KEYS] = measure("key_batch", request->key_batch);
  for (uint32_t i = 0; i < LAUNCH_SLOTS; i++)
    buffers[BUFFER_PARAM + i] =
        measure(dlrand_describe_op(request->op)->params[i].name, dlrand_param_tensor(request, i));
  for (int i = 0; i < BUFFER_SCRATCH; i++)
    if (buffers[i].tensor) plan->origin.at[AT_OUT + i] += (int64_t)buffers[i].tensor->byte_offset;
  buffers[BUFFER_SCRATCH] = measure("scratch", scratch);
  plan->job.rows.scratch_start = buffers[BUFFER_SCRATCH].first;
}

dlrand_status plan_launches(dlrand_generator_id id, const dlrand_request *request,
                            int vector_blocks, DLDevice device, uint64_t *scratch_bytes,
                            launch_plan *result, dlrand_error *error) {
  result->job = (launch){0};
  encode_params(request, &result->job);
  encode_keys(request, &result->job);
  const kernel_choice choice = choose_kernel(id, request);
  result->kernel = choice.kernel;
  result->row_kernel = choice.rows;
  result->job.format = choice.format;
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
