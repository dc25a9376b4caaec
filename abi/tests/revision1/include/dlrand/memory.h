// The device memory extension. A plugin must offer it unless its devices are kDLCPU: it is how
// the conformance suite and the dlrand command reach a device that they have never seen.
#ifndef DLRAND_MEMORY_H
#define DLRAND_MEMORY_H

#include "abi.h"

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DLRAND_MEMORY_EXTENSION "dlrand.memory"
#define DLRAND_MEMORY_REVISION 1

// `data` is what DLTensor.data holds. It may be a handle, so offsets travel beside it. Sizes are
// never zero. Every slot is safe from many threads.
typedef struct dlrand_memory {
  uint32_t size;
  uint32_t flags; // None yet.
  // The memory is aligned to at least 16 bytes.
  dlrand_status (*allocate)(dlrand_device *device, uint64_t bytes, void **data,
                            dlrand_error *error);
  // No work that uses the memory may be pending.
  void (*release)(dlrand_device *device, void *data);
  // Copies follow earlier work on `stream`, and return when they are done.
  dlrand_status (*copy_to_device)(dlrand_device *device, void *data, uint64_t byte_offset,
                                  const void *source, uint64_t bytes, void *stream,
                                  dlrand_error *error);
  dlrand_status (*copy_to_host)(dlrand_device *device, void *destination, void *data,
                                uint64_t byte_offset, uint64_t bytes, void *stream,
                                dlrand_error *error);
  // Returns when earlier work on `stream` is done, and reports its faults.
  dlrand_status (*wait)(dlrand_device *device, void *stream, dlrand_error *error);
} dlrand_memory;

// For a plugin's `find_extension`.
static inline int dlrand_is_memory_extension(const char *name, uint32_t revision) {
  return name && strcmp(name, DLRAND_MEMORY_EXTENSION) == 0 && revision == DLRAND_MEMORY_REVISION;
}

#ifdef __cplusplus
}
#endif
#endif
