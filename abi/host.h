// Allocating through the host, if it lends an allocator.
#ifndef DLRAND_HOST_H
#define DLRAND_HOST_H

#include "abi.h"

#include <stdlib.h>

static inline void *dlrand_host_allocate(const dlrand_host *host, size_t bytes) {
  return host->allocate ? host->allocate(host->user, bytes) : malloc(bytes);
}

static inline void dlrand_host_release(const dlrand_host *host, void *memory) {
  if (host->release)
    host->release(host->user, memory);
  else
    free(memory);
}

#endif
