// Fresh numbers on each replay of a CUDA graph. A key passed by value would be frozen into the
// graph, so the key lives in device memory, and the graph's own first node moves it on.
#include <dlrand.h>

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH = 100003, REPLAYS = 3 };
static const int64_t SHAPE[] = {LENGTH}, KEY_SHAPE[] = {2};
static dlrand_error error = DLRAND_ERROR_INIT;

static void check(int failure, const char *call) {
  if (!failure) return;
  fprintf(stderr, "%s failed with %d. %s\n", call, failure, error.message);
  exit(1);
}
#define CHECK(call) check((int)(call), #call)

static DLTensor on_gpu(CUdeviceptr address, dlrand_type type, const int64_t *shape) {
  DLTensor tensor = dlrand_host_tensor(NULL, type, 1, shape);
  memcpy(&tensor.data, &address, sizeof address);
  tensor.device = (DLDevice){kDLCUDA, 0};
  return tensor;
}

// A step derives its own key and the next step's: it draws from child 0, and keeps child 1.
static void enqueue_step(dlrand_context *context, const dlrand_backend *gpu, CUstream stream,
                         CUdeviceptr keys, CUdeviceptr values) {
  const DLTensor chain = on_gpu(keys, DLRAND_UINT64, KEY_SHAPE);
  const DLTensor current = on_gpu(keys + 16, DLRAND_UINT64, KEY_SHAPE);
  const DLTensor out = on_gpu(values, DLRAND_FLOAT32, SHAPE);
  dlrand_options options = {
      .size = sizeof options, .backend = gpu, .key_batch = &chain, .stream = stream};
  CHECK(dlrand_fold_in_batch(context, NULL, &current, dlrand_int(0), &options, &error));
  CHECK(dlrand_fold_in_batch(context, NULL, &chain, dlrand_int(1), &options, &error));
  options.key_batch = &current;
  CHECK(dlrand_normal(context, NULL, &out, dlrand_real(0), dlrand_real(1), &options, &error));
}

// The same step on the CPU.
static void expect_step(dlrand_context *context, dlrand_key *chain, float *values) {
  dlrand_key children[2];
  CHECK(dlrand_split(context, chain, 2, children, &error));
  *chain = children[1];
  const DLTensor out = dlrand_host_tensor(values, DLRAND_FLOAT32, 1, SHAPE);
  CHECK(dlrand_normal(context, &children[0], &out, dlrand_real(0), dlrand_real(1), NULL, &error));
}

int main(void) {
  static float drawn[LENGTH], expected[LENGTH];
  CUcontext primary = NULL;
  CUstream stream = NULL;
  CUdeviceptr keys = 0, values = 0;
  CHECK(cuInit(0));
  CHECK(cuDevicePrimaryCtxRetain(&primary, 0));
  CHECK(cuCtxPushCurrent(primary));
  CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CHECK(cuMemAlloc(&keys, 32));
  CHECK(cuMemAlloc(&values, sizeof drawn));

  // The backend opens before the capture, since opening loads its kernels.
  dlrand_context *context = NULL;
  const dlrand_backend *gpu = NULL;
  dlrand_key chain;
  CHECK(dlrand_open(NULL, &context, &error));
  CHECK(dlrand_open_backend(context, "cuda:0", primary, &gpu, &error));
  CHECK(dlrand_make_key(context, NULL, 42, &chain, &error));
  CHECK(cuMemcpyHtoDAsync(keys, chain.words.u64, 16, stream));
  CHECK(cuStreamSynchronize(stream));

  CUgraph graph = NULL;
  CUgraphExec replay = NULL;
  CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  enqueue_step(context, gpu, stream, keys, values);
  CHECK(cuStreamEndCapture(stream, &graph));
  CHECK(cuGraphInstantiateWithFlags(&replay, graph, 0));

  for (int step = 0; step < REPLAYS; step++) {
    CHECK(cuGraphLaunch(replay, stream));
    CHECK(cuMemcpyDtoHAsync(drawn, values, sizeof drawn, stream));
    CHECK(cuStreamSynchronize(stream));
    expect_step(context, &chain, expected);
    printf("step %d: % f % f ...\n", step, drawn[0], drawn[1]);
    CHECK(memcmp((const char *)drawn, (const char *)expected, sizeof drawn) != 0);
  }

  CHECK(cuGraphExecDestroy(replay) || cuGraphDestroy(graph) || cuStreamDestroy(stream));
  CHECK(cuMemFree(keys) || cuMemFree(values));
  dlrand_close_backend(gpu);
  dlrand_close(context);
  CHECK(cuCtxPopCurrent(&primary) || cuDevicePrimaryCtxRelease(0));
  printf("Each replay drew the CPU's values for its step.\n");
}
