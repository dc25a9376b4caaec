// dlrand_bench_gpu [ELEMENTS]: the CUDA plugin beside the driver's memset and cuRAND's Philox. Each
// call is waited for, so the tensors are large enough for that wait not to matter.
#include "race.h"
#include "workloads.h"

#include <cuda.h>
#include <stdlib.h>

static void check(int result, const char *call) {
  if (!result) return;
  (void)fprintf(stderr, "%s failed with %d\n", call, result);
  exit(EXIT_FAILURE);
}

// What cudaMemset calls.
static void run_memset(const void *argument) {
  const bench_task *task = argument;
  check((int)cuMemsetD8Async((CUdeviceptr)task->out.data, 1, (size_t)task_bytes(task), NULL),
        "memset");
  check((int)cuCtxSynchronize(), "cuCtxSynchronize");
}

#ifdef HAVE_CURAND
#include <curand.h>

static curandGenerator_t generator;

static curandStatus_t enqueue_curand(const bench_task *task) {
  const size_t count = (size_t)task->elements;
  const bool wide = task->workload->type == DLRAND_FLOAT64;
  void *out = task->out.data;
  if (task->workload->op == DLRAND_OP_BITS) return curandGenerate(generator, out, count);
  if (task->workload->op == DLRAND_OP_UNIFORM)
    return wide ? curandGenerateUniformDouble(generator, out, count)
                : curandGenerateUniform(generator, out, count);
  return wide ? curandGenerateNormalDouble(generator, out, count, 0, 1)
              : curandGenerateNormal(generator, out, count, 0, 1);
}

static void run_curand(const void *task) {
  check((int)enqueue_curand(task), "cuRAND");
  check((int)cuCtxSynchronize(), "cuCtxSynchronize");
}

// Returns whether cuRAND has the workload.
static bool enter_curand(const bench_task *task, contender *entry) {
  const bench_workload *workload = task->workload;
  const bool is_real = workload->op == DLRAND_OP_UNIFORM || workload->op == DLRAND_OP_NORMAL;
  if (task->memory->backend->info->flags & DLRAND_DEVICE_EMULATED) return false;
  if (workload->op != DLRAND_OP_BITS &&
      (!is_real || workload->params[0].value.f64 != 0 || workload->type == DLRAND_BFLOAT16))
    return false;
  if (!generator)
    check((int)curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10), "cuRAND");
  *entry = (contender){.run = run_curand, .task = task};
  return true;
}
#else
static bool enter_curand(const bench_task *task, const contender *entry) {
  (void)task;
  (void)entry;
  return false;
}
#endif

static void compare(dlrand_context *context, const buffer *memory, int64_t elements) {
  const dlrand_device_info *info = memory->backend->info;
  printf("dlrand %s on %s%s, %" PRId64 " elements\n", dlrand_version(), info->name,
         info->flags & DLRAND_DEVICE_EMULATED ? " (emulated)" : "", elements);
  printf("Ratios are dlrand's speed over the peer's, the median of %d rounds.\n\n", RACE_ROUNDS);
  printf("%-26s %8s %8s %8s\n", "", "GB/s", "memset", "cuRAND");
  for (const bench_workload *workload = WORKLOADS; workload->name; workload++) {
    bench_task task;
    make_task(context, memory, workload, elements, &task);
    contender contenders[3] = {{.run = run_dlrand, .task = &task},
                               {.run = run_memset, .task = &task}};
    const bool has_curand = enter_curand(&task, &contenders[2]);
    race(contenders, 2 + (size_t)has_curand);
    printf("%-26s %8.1f %7.2fx", workload->name,
           task_bytes(&task) / median_seconds(contenders) / 1e9,
           speed_ratio(&contenders[0], &contenders[1]).median);
    if (has_curand) printf(" %7.2fx", speed_ratio(&contenders[0], &contenders[2]).median);
    printf("\n");
  }
}

int main(int count, char **words) {
  const int64_t elements = count > 1 ? strtoll(words[1], NULL, 10) & ~1LL : 1 << 28;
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
  buffer memory = {0};
  const bool failed = dlrand_open(NULL, &context, &error) ||
                      dlrand_open_backend(context, "cuda", primary, &gpu, &error) ||
                      buffer_allocate(gpu, (size_t)elements * sizeof(double), &memory, &error);
  if (failed)
    (void)fprintf(stderr, "%s\n", error.message);
  else
    compare(context, &memory, elements);
  buffer_free(&memory);
  dlrand_close_backend(gpu);
  dlrand_close(context);
  return failed;
}
