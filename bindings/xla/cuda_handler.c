#include "cuda_handler.h"

#include <dlrand/error.h>
#include <dlrand/memory.h>
#include <dlrand/ops.h>

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_GPUS = 256 };
enum { SCRATCH_ALIGNMENT = 16 }; // XLA refuses to promise more. A plugin takes any.

// They stay open, since a command buffer may launch their kernels at any later time.
static const dlrand_backend *_Atomic backends[MOST_GPUS];

typedef struct host_copy {
  struct host_copy *next;
  int64_t words[];
} host_copy;

typedef struct cuda_call {
  xla_device device; // First, for the callbacks.
  dlrand_context *context;
  const xla_frame *frame;
  const dlrand_backend *backend;
  void *stream;
  bool may_be_replayed;
  host_copy *copies;
  void *failure; // XLA's own error, which is passed on.
} cuda_call;

static dlrand_status check_xla(cuda_call *call, void *failure, dlrand_error *error) {
  if (!failure) return DLRAND_OK;
  call->failure = failure;
  return DLRAND_FAIL(error, DLRAND_DEVICE_FAULT, "XLA did not lend its device or memory");
}

static dlrand_status open_gpu(cuda_call *call, int32_t ordinal, dlrand_error *error) {
  if ((uint32_t)ordinal >= MOST_GPUS)
    return DLRAND_INVALID(error, "XLA's device is %" PRId32 "; it must be below %d", ordinal,
                          MOST_GPUS);
  call->backend = atomic_load(&backends[ordinal]);
  if (call->backend) return DLRAND_OK;
  const dlrand_backend *mine = NULL;
  DLRAND_TRY(dlrand_open_backend(call->context, dlrand_device_text(call->device.label).text, NULL,
                                 &mine, error));
  if (atomic_compare_exchange_strong(&backends[ordinal], &call->backend, mine))
    call->backend = mine;
  else
    dlrand_close_backend(mine); // Another thread was first.
  return DLRAND_OK;
}

static dlrand_status find_gpu_and_stream(cuda_call *call, dlrand_error *error) {
  const xla_frame *frame = call->frame;
  xla_stream_query stream = {sizeof stream, NULL, frame->execution, NULL};
  xla_ordinal_query gpu = {offsetof(xla_ordinal_query, ordinal) + sizeof(int32_t), NULL,
                           frame->execution, 0};
  DLRAND_TRY(check_xla(call, frame->api->get_stream(&stream), error));
  DLRAND_TRY(check_xla(call, frame->api->get_ordinal(&gpu), error));
  call->stream = stream.stream;
  call->device.label = (DLDevice){kDLCUDA, gpu.ordinal};
  return open_gpu(call, gpu.ordinal, error);
}

// A replay would use the values that were read, and the memory that was lent, while recording.
static dlrand_status refuse_replay(const cuda_call *call, const char *need, dlrand_error *error) {
  if (!call->may_be_replayed) return DLRAND_OK;
  return DLRAND_INVALID(error, "this custom call is for a command buffer, but it needs %s", need);
}

static dlrand_status fetch(xla_device *device, DLTensor *tensor, dlrand_error *error) {
  cuda_call *call = (cuda_call *)device;
  DLRAND_TRY(refuse_replay(call, "an operand on the host", error));
  const uint64_t bytes = dlrand_element_count(tensor) * (uint64_t)dlrand_element_bytes(tensor);
  host_copy *copy = malloc(sizeof *copy + bytes);
  if (!copy) return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "no memory for an operand's copy");
  copy->next = call->copies;
  call->copies = copy;
  void *source = tensor->data;
  tensor->data = copy->words;
  tensor->device = (DLDevice){kDLCPU, 0};
  if (!bytes) return DLRAND_OK;
  const dlrand_memory *memory =
      call->backend->plugin->find_extension(DLRAND_MEMORY_EXTENSION, DLRAND_MEMORY_REVISION);
  return memory->copy_to_host(call->backend->device, copy->words, source, 0, bytes, call->stream,
                              error);
}

// XLA's allocator follows the stream, so scratch goes back as soon as the work is enqueued.
static dlrand_status draw(xla_device *device, uint32_t op, const dlrand_key *key,
                          const DLTensor *out, const dlrand_param *params, dlrand_options options,
                          dlrand_error *error) {
  cuda_call *call = (cuda_call *)device;
  const xla_frame *frame = call->frame;
  const uint32_t count = dlrand_describe_op(op)->param_count;
  options.backend = call->backend;
  options.stream = call->stream;
  uint64_t bytes = 0;
  if (dlrand_describe_op(op)->family == DLRAND_FAMILY_ROW_OP) {
    dlrand_options sizing = options;
    sizing.prepare_only = &bytes;
    DLRAND_TRY(dlrand_draw(call->context, op, key, out, params, count, &sizing, error));
  }
  if (!bytes) return dlrand_draw(call->context, op, key, out, params, count, &options, error);
  DLRAND_TRY(refuse_replay(call, "scratch", error));
  xla_allocation lent = {sizeof lent, NULL, frame->execution, bytes, SCRATCH_ALIGNMENT, NULL};
  DLRAND_TRY(check_xla(call, frame->api->allocate(&lent), error));
  const int64_t extent = (int64_t)bytes;
  DLTensor scratch = dlrand_host_tensor(lent.data, DLRAND_UINT8, 1, &extent);
  scratch.device = device->label;
  options.scratch = &scratch;
  const dlrand_status status =
      dlrand_draw(call->context, op, key, out, params, count, &options, error);
  xla_release returned = {sizeof returned, NULL, frame->execution, bytes, lent.data};
  DLRAND_TRY(check_xla(call, frame->api->release(&returned), error));
  return status;
}

void *handle_xla_cuda_call(dlrand_context *context, xla_frame *frame, uint32_t traits) {
  if (answer_xla_query(frame, traits)) return NULL;
  cuda_call call = {.device = {.fetch = fetch, .draw = draw},
                    .context = context,
                    .frame = frame,
                    .may_be_replayed = traits & XLA_COMMAND_BUFFER_COMPATIBLE};
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_status status = find_gpu_and_stream(&call, &error);
  if (status == DLRAND_OK) status = run_on_xla_device(&call.device, frame, &error);
  for (host_copy *next = NULL; call.copies; call.copies = next) {
    next = call.copies->next;
    free(call.copies);
  }
  return call.failure ? call.failure : xla_error_of(frame, status, &error);
}
