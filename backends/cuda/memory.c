// The memory extension. Its handles are device addresses.
#include "device.h"

static dlrand_status allocate(dlrand_device *device, uint64_t bytes, void **data,
                              dlrand_error *error) {
  DLRAND_TRY(enter_context(device, error));
  CUdeviceptr address = 0;
  DLRAND_TRY(leave_context(CUDA_CALL(cuMemAlloc, &address, bytes)));
  memcpy(data, &address, sizeof *data);
  return DLRAND_OK;
}

static void release(dlrand_device *device, void *data) {
  if (enter_context(device, NULL) != DLRAND_OK) return;
  (void)cuda.cuMemFree((CUdeviceptr)data);
  leave_context(DLRAND_OK);
}

// With neither a source nor a destination on the host, it only waits.
typedef struct transfer {
  const void *source;
  void *destination;
  CUdeviceptr address;
  uint64_t bytes;
} transfer;

static dlrand_status transfer_in_context(const dlrand_device *device, transfer copy, void *given,
                                         dlrand_error *error) {
  CUstream stream = NULL;
  DLRAND_TRY(find_stream(device, given, &stream, error));
  if (copy.source) CUDA_TRY(cuMemcpyHtoDAsync, copy.address, copy.source, copy.bytes, stream);
  if (copy.destination)
    CUDA_TRY(cuMemcpyDtoHAsync, copy.destination, copy.address, copy.bytes, stream);
  return CUDA_CALL(cuStreamSynchronize, stream);
}

static dlrand_status run_transfer(const dlrand_device *device, transfer copy, void *stream,
                                  dlrand_error *error) {
  DLRAND_TRY(enter_context(device, error));
  return leave_context(transfer_in_context(device, copy, stream, error));
}

static dlrand_status copy_to_device(dlrand_device *device, void *data, uint64_t byte_offset,
                                    const void *source, uint64_t bytes, void *stream,
                                    dlrand_error *error) {
  return run_transfer(device, (transfer){source, NULL, (CUdeviceptr)data + byte_offset, bytes},
                      stream, error);
}

static dlrand_status copy_to_host(dlrand_device *device, void *destination, void *data,
                                  uint64_t byte_offset, uint64_t bytes, void *stream,
                                  dlrand_error *error) {
  return run_transfer(device, (transfer){NULL, destination, (CUdeviceptr)data + byte_offset, bytes},
                      stream, error);
}

static dlrand_status wait(dlrand_device *device, void *stream, dlrand_error *error) {
  return run_transfer(device, (transfer){0}, stream, error);
}

static const dlrand_memory TABLE = {sizeof TABLE, 0,   allocate, release, copy_to_device,
                                    copy_to_host, wait};
const dlrand_memory *const DEVICE_MEMORY = &TABLE;
