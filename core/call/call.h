// A draw on its way to a plugin, and the checks that it may pass through.
#ifndef DLRAND_CORE_CALL_H
#define DLRAND_CORE_CALL_H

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
  if (!call->request.scratch && dlrand_describe_op(call->request.op)->family == DLRAND_FAMILY_ROWS)
    return dlrand_generate_with_scratch(call, error);
  return call->generator->generate(call->backend->device, &call->request, error);
}

// Refuses a call that would repeat a stream, or take the wrong part of one.
dlrand_status dlrand_check_streams(const draw_call *call, dlrand_error *error);

// Refuses an op and dtype that the backend marks inexact, unless the call allows that.
dlrand_status dlrand_refuse_inexact(const draw_call *call, dlrand_error *error);

// With the checks that are on, and from the options' Rng if there is one.
dlrand_status dlrand_generate_checked(draw_call *call, dlrand_error *error);

// Refuses a key that the context's ledger has seen in such a use, and otherwise records it.
dlrand_status dlrand_generate_once(const draw_call *call, dlrand_error *error);

// A doubt is a reason why values could differ between runs or machines, or NULL. Under the
// determinism check the first function refuses it; with warn_only the second reports it instead.
// `call` is NULL for dlrand_rng_next_key.
dlrand_status dlrand_refuse_doubt(uint32_t checks, const draw_call *call, const char *doubt,
                                  dlrand_error *error);
void dlrand_warn_of_doubt(const dlrand_context *context, uint32_t checks, const draw_call *call,
                          const char *doubt);

#endif
