#include "staging.h"

#include <dlrand/memory.h>
#include <dlrand/validate_tensor.h>

// One read takes in the gaps between elements, up to this many bytes.
enum { SPARSE_READ_BYTES = 1 << 20 };

static const DLDevice HOST = {kDLCPU, 0};

static const dlrand_memory *memory_of(const draw_call *call) {
  return call->backend->plugin->find_extension(DLRAND_MEMORY_EXTENSION, DLRAND_MEMORY_REVISION);
}

static dlrand_status require_memory(const draw_call *call, dlrand_error *error) {
  if (memory_of(call)) return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_BAD_PLUGIN,
                     "this call needs the device's memory, but the plugin %.64s has no memory "
                     "extension",
                     call->backend->plugin->name);
}

static uint64_t bytes_of(const DLTensor *tensor) {
  return dlrand_element_count(tensor) * (uint64_t)dlrand_element_bytes(tensor);
}

dlrand_status dlrand_make_temporary(const draw_call *call, const DLTensor *like, bool on_device,
                                    temporary *made, dlrand_error *error) {
  DLTensor dense = {.device = HOST, .ndim = like->ndim, .dtype = like->dtype, .shape = like->shape};
  if (on_device && !dlrand_runs_on_host(call)) {
    dense.device = call->backend->info->device;
    DLRAND_TRY(require_memory(call, error));
    DLRAND_TRY(
        memory_of(call)->allocate(call->backend->device, bytes_of(like), &dense.data, error));
  } else {
    DLRAND_TRY(dlrand_host_allocate(&call->context->host, bytes_of(like), &dense.data, error));
  }
  made->memory = dense.data;
  dlrand_view(&dense, &made->view);
  return DLRAND_OK;
}

void dlrand_free_temporary(const draw_call *call, temporary *made) {
  if (!made->memory) return;
  if (made->view.tensor.device.device_type == kDLCPU)
    dlrand_host_release(&call->context->host, made->memory);
  else
    memory_of(call)->release(call->backend->device, made->memory);
  made->memory = NULL;
}

dlrand_status dlrand_finish_work(const draw_call *call, dlrand_status status, dlrand_error *error) {
  if (dlrand_runs_on_host(call) || !memory_of(call)) return status;
  const dlrand_status waited = memory_of(call)->wait(call->backend->device, call->request.stream,
                                                     status == DLRAND_OK ? error : NULL);
  return status == DLRAND_OK ? waited : status;
}

typedef struct device_transfer {
  const draw_call *call;
  tensor_view remote, local;
  bool writes; // To the device.
} device_transfer;

// `bytes` stands for the remote tensor's whole reach.
static dlrand_status move_reach(const device_transfer *transfer, dlrand_reach reach, char *bytes,
                                dlrand_error *error) {
  const draw_call *call = transfer->call;
  const DLTensor *remote = &transfer->remote.tensor;
  const uint64_t start = remote->byte_offset + (uint64_t)reach.start;
  const uint64_t length = (uint64_t)(reach.end - reach.start);
  return transfer->writes
             ? memory_of(call)->copy_to_device(call->backend->device, remote->data, start, bytes,
                                               length, call->request.stream, error)
             : memory_of(call)->copy_to_host(call->backend->device, bytes, remote->data, start,
                                             length, call->request.stream, error);
}

static dlrand_status move_rearranged(const device_transfer *transfer, dlrand_reach reach,
                                     dlrand_error *error) {
  const dlrand_host *host = &transfer->call->context->host;
  DLTensor image = transfer->remote.tensor;
  image.byte_offset = (uint64_t)-reach.start;
  DLRAND_TRY(dlrand_host_allocate(host, (size_t)(reach.end - reach.start), &image.data, error));
  if (transfer->writes) dlrand_copy_elements(&image, &transfer->local.tensor);
  const dlrand_status status = move_reach(transfer, reach, image.data, error);
  if (!transfer->writes && status == DLRAND_OK)
    dlrand_copy_elements(&transfer->local.tensor, &image);
  dlrand_host_release(host, image.data);
  return status;
}

// The gaps are not ours to write, and may be too large to read. So a tensor with them is halved.
// NOLINTNEXTLINE(misc-no-recursion): each level halves an extent.
static dlrand_status move_elements(device_transfer *transfer, dlrand_error *error) {
  DLTensor *remote = &transfer->remote.tensor, *local = &transfer->local.tensor;
  const dlrand_reach reach = dlrand_reach_of(remote);
  const uint64_t span = (uint64_t)(reach.end - reach.start), bytes = bytes_of(remote);
  if (!span) return DLRAND_OK;
  if (span == bytes && dlrand_same_layout(remote, local))
    return move_reach(transfer, reach, dlrand_first_element(local) + reach.start, error);
  if (span <= bytes || (!transfer->writes && span <= SPARSE_READ_BYTES))
    return move_rearranged(transfer, reach, error);
  int widest = 0;
  for (int axis = 1; axis < remote->ndim; axis++)
    if (dlrand_magnitude(dlrand_stride(remote, axis)) >
        dlrand_magnitude(dlrand_stride(remote, widest)))
      widest = axis;
  const int64_t extent = remote->shape[widest], half = extent / 2;
  const uint64_t remote_step = (uint64_t)(half * dlrand_byte_stride(remote, widest));
  const uint64_t local_step = (uint64_t)(half * dlrand_byte_stride(local, widest));
  remote->shape[widest] = local->shape[widest] = half;
  DLRAND_TRY(move_elements(transfer, error));
  remote->shape[widest] = local->shape[widest] = extent - half;
  remote->byte_offset += remote_step;
  local->byte_offset += local_step;
  DLRAND_TRY(move_elements(transfer, error));
  remote->shape[widest] = local->shape[widest] = extent;
  remote->byte_offset -= remote_step;
  local->byte_offset -= local_step;
  return DLRAND_OK;
}

dlrand_status dlrand_read_on_host(const draw_call *call, const DLTensor *tensor, temporary *copy,
                                  dlrand_error *error) {
  if (dlrand_can_access(HOST, tensor->device)) {
    dlrand_view(tensor, &copy->view);
    return dlrand_finish_work(call, DLRAND_OK, error);
  }
  DLRAND_TRY(require_memory(call, error));
  device_transfer transfer = {.call = call};
  dlrand_view(tensor, &transfer.remote);
  for (int axis = 0; axis < tensor->ndim; axis++)
    if (!transfer.remote.strides[axis])
      transfer.remote.shape[axis] = 1; // What repeats is copied once.
  DLRAND_TRY(dlrand_make_temporary(call, &transfer.remote.tensor, false, copy, error));
  dlrand_view(&copy->view.tensor, &transfer.local);
  for (int axis = 0; axis < tensor->ndim; axis++) copy->view.shape[axis] = tensor->shape[axis];
  return move_elements(&transfer, error);
}

dlrand_status dlrand_write_from_host(const draw_call *call, const DLTensor *to,
                                     const DLTensor *from, dlrand_error *error) {
  if (dlrand_can_access(HOST, to->device)) {
    dlrand_copy_elements(to, from);
    return DLRAND_OK;
  }
  device_transfer transfer = {.call = call, .writes = true};
  dlrand_view(to, &transfer.remote);
  dlrand_view(from, &transfer.local);
  return move_elements(&transfer, error);
}
