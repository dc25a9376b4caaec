// The XLA FFI handler that draws into XLA's own buffer, for JAX and for EXLA.
#ifndef DLRAND_XLA_HANDLER_H
#define DLRAND_XLA_HANDLER_H

#include "ffi.h"

#include <dlrand.h>

// A binding registers a function that calls this with its context. Returns XLA's error, or NULL.
void *handle_xla_call(dlrand_context *context, xla_frame *frame);

#endif
