#include "mock_memory.h"

#include "variant.h"

#include <dlrand/error.h>

#include <stdlib.h>
#include <sys/mman.h>

// A block starts with its size. Large ones are mapped, so that only what is touched takes memory.
enum { HEADER = 16, LARGE = 1 << 26 };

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
  char *memory = NULL;
  if (bytes < LARGE)
    memory = malloc(HEADER + bytes);
  else if (!built_as(MOCK_DEVICE))
    memory = mmap(NULL, HEADER + bytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes >= LARGE && memory == MAP_FAILED) memory = NULL;
  if (!memory)
    return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "cannot allocate %" PRIu64 " bytes", bytes);
  memcpy(memory, &bytes, sizeof bytes);
  *data = flip(memory + HEADER);
  return DLRAND_OK; // NOLINT(clang-analyzer-unix.Malloc): the handle owns it.
}

static void release(dlrand_device *device, void *data) {
  (void)device;
  char *memory = flip(data) - HEADER;
  uint64_t bytes = 0;
  memcpy(&bytes, memory, sizeof bytes);
  if (bytes < LARGE)
    free(memory);
  else
    (void)munmap(memory, HEADER + bytes);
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
