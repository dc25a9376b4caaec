#include "mock_memory.h"

#include <dlrand/error.h>

#include <stdlib.h>

// Turns an address into a handle and back. No process has memory where this bit is set.
static char *flip(void *pointer) {
  return (char *)((uintptr_t)pointer ^ (uintptr_t)1 << 54); // NOLINT(performance-no-int-to-ptr)
}

DLTensor mock_resolve(const DLTensor *tensor) {
  DLTensor resolved = *tensor;
  if (tensor->data) resolved.data = flip(tensor->data);
  return resolved;
}

static dlrand_status allocate(dlrand_device *device, uint64_t bytes, void **data,
                              dlrand_error *error) {
  (void)device;
  void *memory = malloc(bytes);
  if (!memory)
    return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "cannot allocate %" PRIu64 " bytes", bytes);
  *data = flip(memory);
  return DLRAND_OK; // NOLINT(clang-analyzer-unix.Malloc): the handle owns it.
}

static void release(dlrand_device *device, void *data) {
  (void)device;
  free(flip(data));
}

static dlrand_status wait_for(dlrand_device *device, void *stream, dlrand_error *error) {
  (void)device;
  return stream ? DLRAND_INVALID(error, "the mock device has only the default stream") : DLRAND_OK;
}

static dlrand_status copy_to_device(dlrand_device *device, void *data, uint64_t byte_offset,
                                    const void *source, uint64_t bytes, void *stream,
                                    dlrand_error *error) {
  DLRAND_TRY(wait_for(device, stream, error));
  memcpy(flip(data) + byte_offset, source, bytes);
  return DLRAND_OK;
}

static dlrand_status copy_to_host(dlrand_device *device, void *destination, void *data,
                                  uint64_t byte_offset, uint64_t bytes, void *stream,
                                  dlrand_error *error) {
  DLRAND_TRY(wait_for(device, stream, error));
  memcpy(destination, flip(data) + byte_offset, bytes);
  return DLRAND_OK;
}

const dlrand_memory mock_memory = {sizeof mock_memory, 0,       allocate, release, copy_to_device,
                                   copy_to_host,       wait_for};
