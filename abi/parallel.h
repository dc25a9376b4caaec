// The parallel extension. A plugin on host memory may lend its threads, so that a host's own pass
// over a large tensor, such as a check of the parameters, does not hold up a draw that uses them.
#ifndef DLRAND_PARALLEL_H
#define DLRAND_PARALLEL_H

#include "abi.h"

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DLRAND_PARALLEL_EXTENSION "dlrand.parallel"
#define DLRAND_PARALLEL_REVISION 1

typedef struct dlrand_parallel {
  uint32_t size;
  uint32_t flags; // None yet.
  // As dlrand_host's, on the threads that `generate` would use. It is safe from many threads.
  void (*parallel_for)(dlrand_device *device, uint32_t count,
                       void (*task)(void *argument, uint32_t i), void *argument);
} dlrand_parallel;

// For a plugin's `find_extension`.
static inline int dlrand_is_parallel_extension(const char *name, uint32_t revision) {
  return name && strcmp(name, DLRAND_PARALLEL_EXTENSION) == 0 &&
         revision == DLRAND_PARALLEL_REVISION;
}

#ifdef __cplusplus
}
#endif
#endif
