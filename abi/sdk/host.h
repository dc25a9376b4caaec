// Allocating through the host, if it lends an allocator.
#ifndef DLRAND_HOST_H
#define DLRAND_HOST_H

#include "error.h"

#include <stdlib.h>

// The memory is zeroed.
static inline dlrand_status dlrand_host_allocate(const dlrand_host *host, size_t bytes,
                                                 void **memory, dlrand_error *error) {
  *memory = host->allocate ? host->allocate(host->user, bytes) : malloc(bytes);
  if (!*memory) return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "cannot allocate %zu bytes", bytes);
  memset(*memory, 0, bytes);
  return DLRAND_OK;
}

static inline void dlrand_host_release(const dlrand_host *host, void *memory) {
  if (host->release)
    host->release(host->user, memory);
  else
    free(memory);
}

#endif
