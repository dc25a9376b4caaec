// The capture extension. A plugin offers it if work on its streams can be recorded for replay, as
// into a CUDA graph. A host needs to know: a replay repeats the key that was recorded.
#ifndef DLRAND_CAPTURE_H
#define DLRAND_CAPTURE_H

#include "abi.h"

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DLRAND_CAPTURE_EXTENSION "dlrand.capture"
#define DLRAND_CAPTURE_REVISION 1

typedef struct dlrand_capture {
  uint32_t size;
  uint32_t flags; // None yet.
  // Writes 1 if work on `stream` is now recorded instead of run, and otherwise 0. It does not wait,
  // leaves a capture intact, and is safe from many threads.
  dlrand_status (*is_capturing)(dlrand_device *device, void *stream, int32_t *capturing,
                                dlrand_error *error);
} dlrand_capture;

// For a plugin's `find_extension`.
static inline int dlrand_is_capture_extension(const char *name, uint32_t revision) {
  return name && strcmp(name, DLRAND_CAPTURE_EXTENSION) == 0 && revision == DLRAND_CAPTURE_REVISION;
}

#ifdef __cplusplus
}
#endif
#endif
