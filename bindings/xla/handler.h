// The XLA FFI handler that draws into XLA's own buffer, for JAX and for EXLA.
#pragma once

#include "ffi.h"

#include <dlrand.h>

// Returns the backend that is to fill that memory, or NULL for the context's default.
typedef const dlrand_backend *memory_hook(char *data, size_t bytes);

// A binding registers a function that calls this with its context. Returns XLA's error, or NULL.
// `prepare`, unless it is NULL, is shown the output's memory first.
void *handle_xla_call(dlrand_context *context, xla_frame *frame, memory_hook *prepare);

// The rest is for a handler whose buffers are on a device.

typedef struct xla_device {
  DLDevice label;
  // Points a dense tensor at a copy on the host, which lasts until the call ends.
  dlrand_status (*fetch)(struct xla_device *device, DLTensor *tensor, dlrand_error *error);
  // As dlrand_draw, once it has added the backend, the stream and the scratch to the options.
  dlrand_status (*draw)(struct xla_device *device, uint32_t op, const dlrand_key *key,
                        const DLTensor *out, const dlrand_param *params, dlrand_options options,
                        dlrand_error *error);
} xla_device;

// Whether the frame only asked for the handler's metadata, which it then has.
bool answer_xla_query(xla_frame *frame, uint32_t traits);

dlrand_status run_on_xla_device(xla_device *device, const xla_frame *frame, dlrand_error *error);

// XLA's error for a status, or NULL.
void *xla_error_of(const xla_frame *frame, dlrand_status status, const dlrand_error *error);
