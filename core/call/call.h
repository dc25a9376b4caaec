// A draw on its way to a plugin.
#pragma once

#include "loader/context.h"

#include <dlrand/ops.h>

// The plugin has yet to validate the request.
typedef struct draw_call {
  dlrand_context *context;
  const dlrand_options *options;
  uint32_t checks; // The context's, as the call began.
  const dlrand_backend *backend;
  const dlrand_generator *generator;
  dlrand_request request;
} draw_call;

// This and dlrand_generate_request give the request to the plugin as it is.
static inline dlrand_status dlrand_prepare_request(const draw_call *call, uint64_t *scratch_bytes,
                                                   dlrand_error *error) {
  return call->generator->prepare(call->backend->device, &call->request, scratch_bytes, error);
}

// Refuses the call, with that reason, if its stream is being captured into a graph.
dlrand_status dlrand_refuse_capture(const draw_call *call, const char *reason, dlrand_error *error);

// Generates a request that has no scratch, with temporary scratch if it needs any.
dlrand_status dlrand_generate_with_scratch(const draw_call *call, dlrand_error *error);

static inline dlrand_status dlrand_generate_request(const draw_call *call, dlrand_error *error) {
  if (!call->request.scratch &&
      dlrand_describe_op(call->request.op)->family == DLRAND_FAMILY_ROW_OP)
    return dlrand_generate_with_scratch(call, error);
  return call->generator->generate(call->backend->device, &call->request, error);
}
