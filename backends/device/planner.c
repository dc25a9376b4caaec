#include "planner.h"
#include "laws.h"

#include <dlrand/error.h>
#include <dlrand/values.h>

_Static_assert(sizeof(launch) + BUFFER_COUNT * sizeof(void *) <= 1024,
               "OpenCL promises only 1024 bytes of arguments");

#define DESCRIBE(op, bytes, format)                                                                \
  {"general_" #op "_" #bytes "_" #format, {KERNEL_##op, bytes, DLRAND_FORMAT_##format, false, 0}}, \
      {"dense_" #op "_" #bytes "_" #format,                                                        \
       {KERNEL_##op, bytes, DLRAND_FORMAT_##format, true, 0}},
static const kernel_info KERNELS[KERNEL_COUNT] = {EACH_KERNEL(DESCRIBE)};

#define OP_CODE(op, bytes, format) DLRAND_OP_##op,
static const uint32_t ROW_OPS[KERNEL_ROWS] = {EACH_KERNEL(OP_CODE)};

const kernel_info *describe_kernel(int kernel) {
  return &KERNELS[kernel];
}

int general_kernel(uint32_t op, DLDataType dtype) {
  const dlrand_op_info *info = dlrand_describe_op(op);
  const int bytes = info->writes_keys ? KEY_BYTES : dtype.bits / 8;
  const dlrand_format format =
      info->types == DLRAND_FLOAT_TYPES ? dlrand_format_of(dtype) : DLRAND_FORMAT_F32;
  int kernel = 0;
  while (ROW_OPS[kernel / 2] != op || KERNELS[kernel].kind.bytes != bytes ||
         KERNELS[kernel].kind.format != format)
    kernel += 2;
  return kernel;
}

static launch_buffer measure(const char *name, const DLTensor *tensor) {
  launch_buffer buffer = {name, tensor, 0, 0};
  if (!tensor) return buffer;
  buffer.first = (int64_t)tensor->byte_offset;
  buffer.end = buffer.first + dlrand_element_bytes(tensor);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    const int64_t reach = dlrand_byte_stride(tensor, axis) * (tensor->shape[axis] - 1);
    *(reach < 0 ? &buffer.first : &buffer.end) += reach;
  }
  return buffer;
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
  return (launch_param){dlrand_bits64(dlrand_real_value(param, NULL)), false, 8, false, 0};
}

static void encode_params(const dlrand_request *request, launch *job) {
  const dlrand_param *params = request->params;
  const DLDataType dtype = request->out->dtype;
  for (uint32_t i = 0; i < LAUNCH_PARAMS; i++)
    job->params[i] =
        i < request->param_count ? encode_param(request, i) : (launch_param){.bytes = 8};
  job->one = dlrand_bits_of_one(dlrand_type_of(dtype));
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
static int64_t row_units(flavour kind, position start, const plan_axis *along,
                         const axis_set *others) {
  const int64_t last_lane = block_values(kind) - 1, count = unit_values(kind);
  int64_t skip = start.at[AT_INDEX] & last_lane;
  for (int i = 0; i < others->count; i++)
    if (others->at[i].step.at[AT_INDEX] & last_lane) skip = last_lane;
  return (skip + along->extent + count - 1) / count;
}

static void set_spare_axes_aside(axis_set *others, launch_plan *plan) {
  plan->spare.count = 0;
  plan->launch_count = 1;
  while (others->count > LAUNCH_AXES - 1) {
    int shortest = others->count - 1;
    for (int i = shortest; i-- > 0;)
      if (others->at[i].extent < others->at[shortest].extent) shortest = i;
    plan->launch_count *= others->at[shortest].extent;
    plan->spare.at[plan->spare.count++] = take_axis(others, shortest);
  }
}

// Axes go in order of memory, the row's units among them, so that neighbouring threads write
// neighbouring bytes even if the output is transposed.
static void encode_axes(int64_t units, const plan_axis *along, const axis_set *others,
                        launch *job) {
  job->units = 1;
  int i = 0;
  for (; i < others->count && memory_step(&others->at[i]) < memory_step(along); i++)
    add_axis(job, others->at[i].extent, encode_place(others->at[i].step));
  if (units > 1 || !others->count) add_axis(job, units, (launch_place){.unit = 1});
  for (; i < others->count; i++)
    add_axis(job, others->at[i].extent, encode_place(others->at[i].step));
}

void plan_launches(const dlrand_request *request, int vector_blocks, launch_plan *result) {
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  launch *job = &result->job;
  *job = (launch){0};
  encode_params(request, job);
  encode_keys(request, job);
  position start;
  plan_axis along;
  axis_set others;
  reduce_axes(request, &start, &along, &others);

  launch_buffer *buffers = result->buffers;
  buffers[BUFFER_OUT] = measure("out", request->out);
  buffers[BUFFER_KEYS] = measure("key_batch", request->key_batch);
  for (int i = 0; i < LAUNCH_PARAMS; i++) {
    const DLTensor *tensor = job->params[i].is_tensor ? request->params[i].value.tensor : NULL;
    buffers[BUFFER_PARAM + i] = measure(op->params[i].name, tensor);
    job->params_vary |= along.step.at[AT_PARAM + i] != 0;
  }
  for (int i = 0; i < BUFFER_COUNT; i++)
    if (buffers[i].tensor) start.at[AT_OUT + i] += (int64_t)buffers[i].tensor->byte_offset;

  result->kernel = general_kernel(request->op, request->out->dtype);
  flavour kind = KERNELS[result->kernel].kind;
  const bool scalars = !job->params[0].is_tensor && !job->params[1].is_tensor;
  if (scalars && op->param_count && !op->writes_keys)
    job->scalar_law = prepare_law(kind, job, job->params[0].bits, job->params[1].bits);
  kind.dense =
      scalars && !others.count && (along.extent == 1 || along.step.at[AT_OUT] == kind.bytes);
  result->kernel += kind.dense;
  kind.vector_blocks = vector_blocks;
  const int64_t units = row_units(kind, start, &along, &others);
  set_spare_axes_aside(&others, result);
  encode_axes(units, &along, &others, job);
  job->length = along.extent;
  job->along = encode_place(along.step);
  result->origin = start;
}

void select_launch(launch_plan *plan, int64_t number) {
  position start = plan->origin;
  for (int i = 0; number; i++) {
    advance(&start, &plan->spare.at[i], number % plan->spare.at[i].extent);
    number /= plan->spare.at[i].extent;
  }
  plan->job.start = encode_place(start);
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
