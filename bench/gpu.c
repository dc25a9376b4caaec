// dlrand_bench_gpu [ELEMENTS]: each op of the CUDA plugin beside the driver's memset of its output,
// and cuRAND's Philox. Each call is waited for, which weighs only on the small ones.
#include "gpu_tasks.h"
#include "race.h"
#include "workloads.h"

#include <cuda.h>
#include <stdlib.h>

enum { LEAST_ELEMENTS = 1 << 12 }; // For multivariate_normal's matrix.

// Each op is also timed in its default dtype and shape.
static const gpu_workload VARIATIONS[] = {
    {DLRAND_OP_BITS, DLRAND_UINT32, CHACHA20, 0, 0},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, PLAIN, 1, 1024},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, PLAIN, 1024, 1024},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, PLAIN, 16384, 1024},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, DEVICE_KEY, 0, 0},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, KEY_BATCH, 0, 256},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, COLUMN_SHARD, 0, 256},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, THREEFRY, 0, 0},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT32, TORCH_CUDA, 0, 0},
    {DLRAND_OP_UNIFORM, DLRAND_FLOAT64, PLAIN, 0, 0},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, PLAIN, 1024, 1024},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, PLAIN, 16384, 1024},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, KEY_BATCH, 0, 256},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, COLUMN_SHARD, 0, 256},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, TENSOR_PARAMS, 0, 0},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, THREEFRY, 0, 0},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, CHACHA20, 0, 0},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT32, TORCH_CUDA, 0, 0},
    {DLRAND_OP_NORMAL, DLRAND_FLOAT64, PLAIN, 0, 0},
    {DLRAND_OP_NORMAL, DLRAND_BFLOAT16, PLAIN, 0, 0},
    {DLRAND_OP_ADD_NOISE, DLRAND_FLOAT32, CHACHA20, 0, 0},
    {DLRAND_OP_DIRICHLET, DLRAND_FLOAT32, PLAIN, 32, 1000},
    {DLRAND_OP_CATEGORICAL, DLRAND_INT64, PLAIN, 32, 128000},
    {DLRAND_OP_CATEGORICAL, DLRAND_INT32, THREEFRY, 32, 128000},
    {DLRAND_OP_CHOICE, DLRAND_INT64, PLAIN, 1 << 20, 1 << 20},
    {DLRAND_OP_CHOICE, DLRAND_INT64, UNWEIGHTED, 0, 1000},
    {DLRAND_OP_CHOICE, DLRAND_INT64, WITHOUT_REPLACEMENT, 50, 128000},
    {DLRAND_OP_DROPOUT, DLRAND_BFLOAT16, DEVICE_KEY, 0, 0},
    {DLRAND_OP_DROPOUT, DLRAND_FLOAT16, PLAIN, 0, 0},
    {DLRAND_OP_STOCHASTIC_ADD, DLRAND_FLOAT16, PLAIN, 0, 0},
    {DLRAND_OP_SAMPLE_TOKENS, DLRAND_INT32, PLAIN, 32, 128000},
    {DLRAND_OP_SAMPLE_TOKENS, DLRAND_INT32, TOP_K_AND_P, 1, 128000},
    {DLRAND_OP_SAMPLE_TOKENS, DLRAND_INT32, TOP_K_AND_P, 32, 128000},
    {DLRAND_OP_SAMPLE_TOKENS, DLRAND_INT32, TOP_P, 32, 128000},
    {DLRAND_OP_SAMPLE_TOKENS_WITH_LOGPROBS, DLRAND_INT32, TOP_K_AND_P, 32, 128000},
    {DLRAND_OP_TOKEN_LOGPROBS, DLRAND_FLOAT32, TOP_K_AND_P, 32, 128000},
};

static void check(int result, const char *call) {
  if (!result) return;
  (void)fprintf(stderr, "%s failed with %d\n", call, result);
  exit(EXIT_FAILURE);
}

static size_t output_bytes(const gpu_task *task) {
  return dlrand_element_count(&task->out) * (size_t)dlrand_element_bytes(&task->out);
}

// What cudaMemset calls.
static void run_memset(const void *argument) {
  const gpu_task *task = argument;
  check((int)cuMemsetD8Async((CUdeviceptr)task->out.data, 1, output_bytes(task), NULL), "memset");
  check((int)cuCtxSynchronize(), "cuCtxSynchronize");
}

#ifdef HAVE_CURAND
#include <curand.h>

static curandGenerator_t generator;

static curandStatus_t enqueue_curand(const gpu_task *task) {
  const size_t count = dlrand_element_count(&task->out);
  const bool wide = task->workload.type == DLRAND_FLOAT64;
  void *out = task->out.data;
  switch (task->workload.op) {
    case DLRAND_OP_BITS: return curandGenerate(generator, out, count);
    case DLRAND_OP_UNIFORM:
      return wide ? curandGenerateUniformDouble(generator, out, count)
                  : curandGenerateUniform(generator, out, count);
    case DLRAND_OP_NORMAL:
      return wide ? curandGenerateNormalDouble(generator, out, count, 0, 1)
                  : curandGenerateNormal(generator, out, count, 0, 1);
    case DLRAND_OP_LOGNORMAL: return curandGenerateLogNormal(generator, out, count, 0, 1);
    default: return curandGeneratePoisson(generator, out, count, task->params[0].value.f64);
  }
}

static void run_curand(const void *task) {
  check((int)enqueue_curand(task), "cuRAND");
  check((int)cuCtxSynchronize(), "cuCtxSynchronize");
}

// Returns whether cuRAND has the op and dtype. It has no key batch or shard, so it fills densely.
static bool enter_curand(const gpu_task *task, contender *entry) {
  const uint32_t op = task->workload.op;
  if (task->memory->backend->info->flags & DLRAND_DEVICE_EMULATED) return false;
  if (task->workload.type == DLRAND_BFLOAT16 ||
      (op != DLRAND_OP_BITS && op != DLRAND_OP_UNIFORM && op != DLRAND_OP_NORMAL &&
       op != DLRAND_OP_LOGNORMAL && op != DLRAND_OP_POISSON))
    return false;
  if (!generator)
    check((int)curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10), "cuRAND");
  *entry = (contender){.run = run_curand, .task = task};
  return true;
}
#else
static bool enter_curand(const gpu_task *task, const contender *entry) {
  (void)task;
  (void)entry;
  return false;
}
#endif

static void compare(const gpu_memory *memory, gpu_workload workload) {
  gpu_task task;
  make_gpu_task(memory, workload, &task);
  contender contenders[3] = {{.run = run_gpu_task, .task = &task},
                             {.run = run_memset, .task = &task}};
  const bool has_curand = enter_curand(&task, &contenders[2]);
  race(contenders, 2 + (size_t)has_curand);
  const double seconds = median_seconds(contenders);
  printf("%-60s %10.1f %8.1f %7.3fx", task.name, seconds * 1e6,
         (double)output_bytes(&task) / seconds / 1e9,
         speed_ratio(&contenders[0], &contenders[1]).median);
  if (has_curand) printf(" %7.2fx", speed_ratio(&contenders[0], &contenders[2]).median);
  printf("\n");
  (void)fflush(stdout);
  free_gpu_task(&task);
}

static void compare_every_op(const gpu_memory *memory) {
  const dlrand_device_info *info = memory->out.backend->info;
  printf("dlrand %s on %s%s, with no checks of tensors\n", dlrand_version(), info->name,
         info->flags & DLRAND_DEVICE_EMULATED ? " (emulated)" : "");
  printf("Ratios are dlrand's speed over the peer's, the median of up to %d rounds.\n",
         RACE_ROUNDS);
#ifndef HAVE_CURAND
  printf("cuRAND was not found when this was built, and is left out.\n");
#endif
  printf("\n%-60s %10s %8s %8s %8s\n", "", "us a call", "GB/s out", "memset", "cuRAND");
  const dlrand_op_info *op = NULL;
  for (uint32_t code = 1; (op = dlrand_describe_op(code)); code++) {
    // cuRAND's counts have 32 bits.
    const dlrand_type type = op->family == DLRAND_FAMILY_DISCRETE ? DLRAND_INT32 : op->default_type;
    compare(memory, (gpu_workload){.op = code, .type = type});
    for (size_t i = 0; i < sizeof VARIATIONS / sizeof *VARIATIONS; i++)
      if (VARIATIONS[i].op == code) compare(memory, VARIATIONS[i]);
  }
}

int main(int count, char **words) {
  const int64_t elements = count > 1 ? strtoll(words[1], NULL, 10) : 1 << 28;
  if (elements < 2 || elements > 1LL << 40) {
    (void)fprintf(stderr, "ELEMENTS must be from 2 to 2^40\n");
    return 2;
  }
  CUcontext primary = NULL;
  check(cuInit(0) || cuDevicePrimaryCtxRetain(&primary, 0) || cuCtxPushCurrent(primary),
        "starting CUDA");
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_context *context = NULL;
  const dlrand_backend *gpu = NULL;
  exit_on_error(dlrand_open(NULL, &context, &error), &error);
  exit_on_error(dlrand_open_backend(context, "cuda", primary, &gpu, &error), &error);
  gpu_memory memory =
      make_gpu_memory(context, gpu, elements < LEAST_ELEMENTS ? LEAST_ELEMENTS : elements);
  compare_every_op(&memory);
  buffer_free(&memory.out);
  buffer_free(&memory.input);
  dlrand_close_backend(gpu);
  dlrand_close(context);
  return 0;
}
