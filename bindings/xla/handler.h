// The XLA FFI handler that draws into XLA's own buffer, for JAX and for EXLA.
#pragma once

#include "ffi.h"

#include <dlrand.h>

typedef void memory_hook(char *data, size_t bytes);

// A binding registers a function that calls this with its context. Returns XLA's error, or NULL.
// `prepare`, unless it is NULL, is shown the output's memory first.
void *handle_xla_call(dlrand_context *context, xla_frame *frame, memory_hook *prepare);
