#include "gpu_tasks.h"
#include "workloads.h"

#include <dlrand/generator_keys.h>
#include <dlrand/torch_cuda.h>
#include <dlrand/values.h>

enum { FILL_WIDTH = 1024, ROW_WIDTH = 64, ROW_SHARE = 16, H100_THREADS = 132 * 2048 };

static dlrand_error error = DLRAND_ERROR_INIT;

gpu_memory make_gpu_memory(dlrand_context *context, const dlrand_backend *gpu, int64_t elements) {
  gpu_memory made = {.context = context, .elements = elements};
  exit_on_error(buffer_allocate(gpu, (size_t)elements * sizeof(double), &made.out, &error), &error);
  exit_on_error(buffer_allocate(gpu, (size_t)elements * sizeof(float), &made.input, &error),
                &error);
  return made;
}

// Values from 0.5 to 1.5. Two such bfloat16 are such a float32 too, and each is a fair float16.
static void fill_input(const gpu_memory *memory, bool has_16_bits) {
  const dlrand_key key = DLRAND_PHILOX_ZERO_KEY;
  const int64_t count = memory->elements * (has_16_bits ? 2 : 1);
  const DLTensor input =
      buffer_tensor(&memory->input, has_16_bits ? DLRAND_BFLOAT16 : DLRAND_FLOAT32, 1, &count);
  const dlrand_options options = {.size = sizeof options, .backend = memory->input.backend};
  exit_on_error(dlrand_uniform(memory->context, &key, &input, dlrand_real(0.5), dlrand_real(1.5),
                               &options, &error),
                &error);
}

// Keys and rows cost more than single values, so there are fewer.
static void choose_shapes(int64_t elements, const dlrand_op_info *op, gpu_task *task) {
  const bool is_fill = op->family != DLRAND_FAMILY_ROW_OP && !op->writes_keys;
  int64_t width = task->workload.width, rows = task->workload.rows;
  if (!width) width = is_fill ? FILL_WIDTH : op->writes_keys ? 2 : ROW_WIDTH;
  if (width > elements) width = elements;
  const int64_t most_rows = op->op == DLRAND_OP_CHOICE ? elements : elements / width;
  if (!rows) rows = most_rows / (is_fill ? 1 : ROW_SHARE);
  if (rows > most_rows) rows = most_rows;
  task->shape[0] = task->key_shape[0] = rows ? rows : 1;
  task->shape[1] = task->square[0] = task->square[1] = width;
  task->key_shape[1] = 2;
}

static dlrand_param make_param(const buffer *input, uint32_t place, gpu_task *task) {
  const gpu_workload *workload = &task->workload;
  const dlrand_op_info *op = dlrand_describe_op(workload->op);
  DLTensor *tensor = &task->tensors[place];
  const bool picks = op->op == DLRAND_OP_CHOICE;
  switch (workload->variant == TENSOR_PARAMS ? DLRAND_KIND_REAL_INPUT : op->params[place].kind) {
    case DLRAND_KIND_NUMBER: return dlrand_real(place);
    case DLRAND_KIND_LOCATION:
    case DLRAND_KIND_CENTER: return dlrand_real(0);
    case DLRAND_KIND_LOWER_BOUND: return dlrand_real(-2);
    case DLRAND_KIND_UPPER_BOUND:
    case DLRAND_KIND_UPPER_END:
    case DLRAND_KIND_SHAPE: return dlrand_real(2);
    case DLRAND_KIND_PROBABILITY:
    case DLRAND_KIND_SUCCESS_RATE: return dlrand_real(0.1);
    case DLRAND_KIND_RATE: return dlrand_real(10);
    case DLRAND_KIND_TRIALS: return dlrand_int(100);
    case DLRAND_KIND_LIMIT: return dlrand_int(workload->variant == TOP_K_AND_P ? 50 : 0);
    case DLRAND_KIND_SHARE:
      if (place == op->param_count - 1) return dlrand_real(0); // min_p.
      return dlrand_real(workload->variant == PLAIN ? 1 : 0.9);
    case DLRAND_KIND_STRING: return dlrand_string("layer", 5);
    case DLRAND_KIND_SETTING: return dlrand_int(picks && workload->variant != WITHOUT_REPLACEMENT);
    case DLRAND_KIND_POPULATION: return dlrand_int(task->shape[1] * (picks ? 1 : task->shape[0]));
    case DLRAND_KIND_INTEGER:
      if (!op->writes_keys) return dlrand_int(1000 * (int64_t)place);
      *tensor = buffer_tensor(input, DLRAND_INT32, 1, task->shape);
      break;
    case DLRAND_KIND_INPUT: *tensor = buffer_tensor(input, workload->type, 2, task->shape); break;
    case DLRAND_KIND_REAL_INPUT:
    case DLRAND_KIND_FLOAT32_INPUT:
      *tensor = buffer_tensor(input, DLRAND_FLOAT32, 2, task->shape);
      break;
    case DLRAND_KIND_OPTIONAL_ROW:
    case DLRAND_KIND_ROW:
      if (workload->variant == UNWEIGHTED) return dlrand_none();
      *tensor = op->op == DLRAND_OP_CATEGORICAL || dlrand_is_token_op(op->op)
                    ? buffer_tensor(input, DLRAND_FLOAT32, 2, task->shape)
                    : buffer_tensor(input, DLRAND_FLOAT32, 1, &task->shape[1]);
      break;
    case DLRAND_KIND_MATRIX: *tensor = buffer_tensor(input, DLRAND_FLOAT32, 2, task->square); break;
    default: return dlrand_real(1);
  }
  return dlrand_tensor(tensor);
}

// Any bits are a key, so the input serves as the keys too.
static void apply_variant(const buffer *input, gpu_task *task) {
  const gpu_variant variant = task->workload.variant;
  const bool has_batch = variant == KEY_BATCH || task->workload.op == DLRAND_OP_FOLD_IN_STRING;
  if (variant == THREEFRY) task->key = (dlrand_key)DLRAND_THREEFRY_ZERO_KEY;
  if (variant == CHACHA20) task->key = (dlrand_key)DLRAND_CHACHA20_ZERO_KEY;
  if (variant == TORCH_CUDA) task->key = dlrand_torch_cuda_key(0, 0, H100_THREADS);
  if (has_batch || variant == DEVICE_KEY) {
    task->keys = buffer_tensor(input, DLRAND_UINT64, 1 + has_batch, task->key_shape + !has_batch);
    task->options.key_batch = &task->keys;
  }
  if (variant != COLUMN_SHARD) return;
  task->whole[0] = task->shape[0];
  task->whole[1] = 8 * task->shape[1];
  task->offset[1] = task->shape[1];
  task->options.global_shape = task->whole;
  task->options.offset = task->offset;
  task->options.shard_rank = 2;
}

static void draw(const gpu_task *task, const dlrand_options *options) {
  const dlrand_op_info *op = dlrand_describe_op(task->workload.op);
  exit_on_error(dlrand_draw(task->context, op->op, &task->key, &task->out, task->params,
                            op->param_count, options, &error),
                &error);
}

static void lend_scratch(gpu_task *task) {
  uint64_t bytes = 0;
  dlrand_options sizing = task->options;
  sizing.prepare_only = &bytes;
  draw(task, &sizing);
  if (!bytes) return;
  exit_on_error(buffer_allocate(task->memory->backend, bytes, &task->lent, &error), &error);
  task->scratch_bytes = (int64_t)bytes;
  task->scratch = buffer_tensor(&task->lent, DLRAND_UINT8, 1, &task->scratch_bytes);
  task->options.scratch = &task->scratch;
}

void make_gpu_task(const gpu_memory *memory, gpu_workload workload, gpu_task *task) {
  static const char *const variants[VARIANT_COUNT] = {[PLAIN] = "",
                                                      [THREEFRY] = ", threefry",
                                                      [CHACHA20] = ", chacha20",
                                                      [TORCH_CUDA] = ", torch_cuda",
                                                      [DEVICE_KEY] = ", device key",
                                                      [KEY_BATCH] = ", key batch",
                                                      [COLUMN_SHARD] = ", column shard",
                                                      [TENSOR_PARAMS] = ", tensor parameters",
                                                      [UNWEIGHTED] = ", unweighted",
                                                      [WITHOUT_REPLACEMENT] = ", unique",
                                                      [TOP_K_AND_P] = ", k 50, p 0.9",
                                                      [TOP_P] = ", p 0.9"};
  const dlrand_op_info *op = dlrand_describe_op(workload.op);
  *task = (gpu_task){.workload = workload,
                     .context = memory->context,
                     .memory = &memory->out,
                     .key = DLRAND_PHILOX_ZERO_KEY,
                     .options = {.size = sizeof(dlrand_options),
                                 .backend = memory->out.backend,
                                 .check_flags = DLRAND_NO_CHECK}};
  choose_shapes(memory->elements, op, task);
  fill_input(memory, dlrand_dtype(workload.type).bits == 16);
  const bool picks = op->op == DLRAND_OP_CHOICE || op->op == DLRAND_OP_CATEGORICAL ||
                     op->op == DLRAND_OP_SAMPLE_TOKENS;
  const bool pairs = op->op == DLRAND_OP_SAMPLE_TOKENS_WITH_LOGPROBS; // As keys are.
  task->out = buffer_tensor(&memory->out, workload.type, picks ? 1 : 2,
                            pairs ? task->key_shape : task->shape);
  for (uint32_t i = 0; i < op->param_count; i++)
    task->params[i] = make_param(&memory->input, i, task);
  apply_variant(&memory->input, task);
  lend_scratch(task);
  (void)snprintf(task->name, sizeof task->name, "%s %s %" PRId64 " x %" PRId64 "%s", op->name,
                 dlrand_type_name(workload.type), task->shape[0], task->shape[1],
                 variants[workload.variant]);
}

void run_gpu_task(const void *argument) {
  const gpu_task *task = argument;
  draw(task, &task->options);
  exit_on_error(buffer_wait(task->memory, &error), &error);
}

void free_gpu_task(gpu_task *task) {
  buffer_free(&task->lent);
}
