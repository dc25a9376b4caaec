// Handlers for XLA on the CPU that pass each call on to dlrand's CUDA handlers, as XLA on a GPU
// would make it, but on the test driver. They are built with jaxlib's header, and not with ours.
#include "xla/ffi/api/c_api.h"

#include <cuda.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fprintf(stderr, "xla_relay.c: %s\n", #condition), abort()))
#define CUDA(call) REQUIRE((call) == CUDA_SUCCESS)

enum { GPU = 1, MOST_BUFFERS = 48, POOL_BYTES = 1 << 22 };

// The test sets and reads these.
XLA_FFI_Handler *draw_handler, *launch_handler;
bool forbids_waits, has_no_memory;
int loans, claimed_minor;
const int header_minor = XLA_FFI_API_MINOR;
uint32_t draw_traits, launch_traits;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUcontext context;
static CUstream stream;
static CUdeviceptr pool;
static size_t lent_bytes;
static const XLA_FFI_CallFrame *running;

static XLA_FFI_Error *get_stream(XLA_FFI_Stream_Get_Args *args) {
  REQUIRE(args->struct_size >= XLA_FFI_Stream_Get_Args_STRUCT_SIZE && args->ctx == running->ctx);
  args->stream = stream;
  return NULL;
}

static XLA_FFI_Error *get_ordinal(XLA_FFI_DeviceOrdinal_Get_Args *args) {
  REQUIRE(args->struct_size >= XLA_FFI_DeviceOrdinal_Get_Args_STRUCT_SIZE);
  REQUIRE(args->ctx == running->ctx);
  args->device_ordinal = GPU;
  return NULL;
}

static XLA_FFI_Error *lend(XLA_FFI_DeviceMemory_Allocate_Args *args) {
  REQUIRE(args->struct_size >= XLA_FFI_DeviceMemory_Allocate_Args_STRUCT_SIZE);
  REQUIRE(args->ctx == running->ctx && !lent_bytes && args->size <= POOL_BYTES);
  REQUIRE(args->alignment <= 16); // XLA's own limit.
  XLA_FFI_Error_Create_Args refusal = {XLA_FFI_Error_Create_Args_STRUCT_SIZE, NULL,
                                       "the pool is empty", XLA_FFI_Error_Code_RESOURCE_EXHAUSTED};
  if (has_no_memory) return running->api->XLA_FFI_Error_Create(&refusal);
  lent_bytes = args->size;
  loans++;
  args->data = (void *)pool;
  return NULL;
}

static XLA_FFI_Error *take_back(XLA_FFI_DeviceMemory_Free_Args *args) {
  REQUIRE(args->struct_size >= XLA_FFI_DeviceMemory_Free_Args_STRUCT_SIZE);
  REQUIRE(args->ctx == running->ctx && args->data == (void *)pool && args->size == lent_bytes);
  lent_bytes = 0;
  return NULL;
}

static size_t bytes_of(const XLA_FFI_Buffer *buffer) {
  static const size_t widths[] = {0, 1, 1, 2, 4, 8, 1,
                                  2, 4, 8, 2, 4, 8, [XLA_FFI_DataType_BF16] = 2};
  const bool is_float8 =
      buffer->dtype == XLA_FFI_DataType_F8E5M2 || buffer->dtype == XLA_FFI_DataType_F8E4M3FN;
  size_t bytes = is_float8 ? 1 : widths[buffer->dtype];
  for (int64_t axis = 0; axis < buffer->rank; axis++) bytes *= (size_t)buffer->dims[axis];
  return bytes;
}

static void upload(const XLA_FFI_CallFrame *frame, const XLA_FFI_Buffer *copies) {
  for (int64_t i = 0; i < frame->args.size; i++)
    CUDA(cuMemcpyHtoDAsync((CUdeviceptr)copies[i].data,
                           ((XLA_FFI_Buffer *)frame->args.args[i])->data, bytes_of(&copies[i]),
                           stream));
}

// The operands get their values only after the recording, as on a later run of a command buffer.
static XLA_FFI_Error *record_and_replay(XLA_FFI_Handler *handler, XLA_FFI_CallFrame *on_gpu,
                                        const XLA_FFI_Buffer *copies) {
  CUgraph graph = NULL;
  CUgraphExec replay = NULL;
  CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  XLA_FFI_Error *error = handler(on_gpu);
  const CUresult ended = cuStreamEndCapture(stream, &graph);
  if (error) return error;
  CUDA(ended);
  upload(running, copies);
  CUDA(cuGraphInstantiateWithFlags(&replay, graph, 0));
  CUDA(cuGraphLaunch(replay, stream));
  CUDA(cuGraphExecDestroy(replay));
  CUDA(cuGraphDestroy(graph));
  return NULL;
}

static XLA_FFI_Error *run_on_copies(XLA_FFI_Handler *handler, bool is_recorded) {
  const int64_t count = running->args.size;
  REQUIRE(count < MOST_BUFFERS && running->rets.size == 1);
  const XLA_FFI_Buffer *out = running->rets.rets[0];
  XLA_FFI_Buffer copies[MOST_BUFFERS];
  void *places[MOST_BUFFERS];
  for (int64_t i = 0; i <= count; i++) {
    copies[i] = i < count ? *(XLA_FFI_Buffer *)running->args.args[i] : *out;
    const size_t bytes = bytes_of(&copies[i]) ? bytes_of(&copies[i]) : 1;
    CUDA(cuMemAlloc((CUdeviceptr *)&copies[i].data, bytes));
    CUDA(cuMemsetD8Async((CUdeviceptr)copies[i].data, 0xa5, bytes, stream));
    places[i] = &copies[i];
  }
  const XLA_FFI_Api api = {.struct_size = XLA_FFI_Api_STRUCT_SIZE,
                           .api_version = running->api->api_version,
                           .XLA_FFI_Error_Create = running->api->XLA_FFI_Error_Create,
                           .XLA_FFI_Stream_Get = get_stream,
                           .XLA_FFI_DeviceOrdinal_Get = get_ordinal,
                           .XLA_FFI_DeviceMemory_Allocate = lend,
                           .XLA_FFI_DeviceMemory_Free = take_back};
  XLA_FFI_CallFrame on_gpu = *running;
  on_gpu.api = &api;
  on_gpu.args.args = places;
  on_gpu.rets.rets = places + count;
  if (!is_recorded) upload(running, copies);
  XLA_FFI_Error *error =
      is_recorded ? record_and_replay(handler, &on_gpu, copies) : handler(&on_gpu);
  REQUIRE(!lent_bytes);
  CUDA(cuMemcpyDtoHAsync(out->data, (CUdeviceptr)copies[count].data, bytes_of(out), stream));
  CUDA(cuStreamSynchronize(stream));
  for (int64_t i = 0; i <= count; i++) CUDA(cuMemFree((CUdeviceptr)copies[i].data));
  return error;
}

static XLA_FFI_Error *relay(XLA_FFI_Handler *handler, uint32_t *traits, XLA_FFI_CallFrame *frame) {
  if (frame->extension_start) {
    XLA_FFI_Error *error = handler(frame);
    const XLA_FFI_Metadata *answer =
        ((XLA_FFI_Metadata_Extension *)frame->extension_start)->metadata;
    *traits = answer->traits;
    claimed_minor = answer->api_version.minor_version;
    return error;
  }
  pthread_mutex_lock(&lock);
  running = frame;
  if (!context) {
    CUDA(cuInit(0));
    CUDA(cuDevicePrimaryCtxRetain(&context, GPU));
  }
  CUDA(cuCtxPushCurrent(context));
  if (!stream) {
    CUDA(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CUDA(cuMemAlloc(&pool, POOL_BYTES));
  }
  XLA_FFI_Error *error = run_on_copies(
      handler, forbids_waits || *traits & XLA_FFI_HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE);
  CUDA(cuCtxPopCurrent(&context));
  pthread_mutex_unlock(&lock);
  return error;
}

XLA_FFI_Error *relay_draw(XLA_FFI_CallFrame *frame) {
  return relay(draw_handler, &draw_traits, frame);
}

XLA_FFI_Error *relay_launch(XLA_FFI_CallFrame *frame) {
  return relay(launch_handler, &launch_traits, frame);
}
