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
  const task *job = argument;
  check((int)cuMemsetD8Async((CUdeviceptr)job->out.data, 1, (size_t)task_bytes(job), NULL),
        "memset");
  check((int)cuCtxSynchronize(), "cuCtxSynchronize");
}

#ifdef HAVE_CURAND
#include <curand.h>

static curandGenerator_t generator;

static curandStatus_t enqueue_curand(const task *job) {
  const size_t count = (size_t)job->elements;
  const bool wide = job->work->type == DLRAND_FLOAT64;
  void *out = job->out.data;
  if (job->work->op == DLRAND_OP_BITS) return curandGenerate(generator, out, count);
  if (job->work->op == DLRAND_OP_UNIFORM)
    return wide ? curandGenerateUniformDouble(generator, out, count)
                : curandGenerateUniform(generator, out, count);
  return wide ? curandGenerateNormalDouble(generator, out, count, 0, 1)
              : curandGenerateNormal(generator, out, count, 0, 1);
}

static void run_curand(const void *job) {
  check((int)enqueue_curand(job), "cuRAND");
  check((int)cuCtxSynchronize(), "cuCtxSynchronize");
}

// Returns whether cuRAND has the workload.
static bool enter_curand(const task *job, contender *entry) {
  const workload *work = job->work;
  const bool is_real = work->op == DLRAND_OP_UNIFORM || work->op == DLRAND_OP_NORMAL;
  if (job->memory->backend->info->flags & DLRAND_DEVICE_EMULATED) return false;
  if (work->op != DLRAND_OP_BITS &&
      (!is_real || work->params[0].value.f64 != 0 || work->type == DLRAND_BFLOAT16))
    return false;
  if (!generator)
    check((int)curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10), "cuRAND");
  *entry = (contender){.run = run_curand, .task = job};
  return true;
}
#else
static bool enter_curand(const task *job, const contender *entry) {
  (void)job;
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
  for (const workload *work = WORKLOADS; work->name; work++) {
    task job;
    make_task(context, memory, work, elements, &job);
    contender field[3] = {{.run = run_dlrand, .task = &job}, {.run = run_memset, .task = &job}};
    const bool has_curand = enter_curand(&job, &field[2]);
    race(field, 2 + (size_t)has_curand);
    printf("%-26s %8.1f %7.2fx", work->name, task_bytes(&job) / median_seconds(field) / 1e9,
           speed_ratio(&field[0], &field[1]).median);
    if (has_curand) printf(" %7.2fx", speed_ratio(&field[0], &field[2]).median);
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
