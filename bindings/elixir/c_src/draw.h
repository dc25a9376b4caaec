#pragma once

#include "terms.h"

#include <dlrand/ops.h>

// A draw's arguments, which point into the struct. A tensor that is not used has 0 bytes.
typedef struct draw_request {
  const dlrand_op_info *op;
  dlrand_key key;
  shared_rng *rng; // In place of the key, if set.
  shaped_tensor out, key_batch, inputs[DLRAND_MAX_PARAMS];
  dlrand_param params[DLRAND_MAX_PARAMS];
  int64_t global_shape[DLRAND_MAX_RANK], offset[DLRAND_MAX_RANK];
  dlrand_options options;
} draw_request;

static inline dlrand_status submit(nif_call *call, const draw_request *request) {
  return dlrand_draw(call->shared->context, request->op->op, request->rng ? NULL : &request->key,
                     &request->out.tensor, request->params, request->op->param_count,
                     &request->options, &call->error);
}

// As submit, on the backend of that name. Tensors are copied to and from a device.
dlrand_status submit_to_backend(nif_call *call, draw_request *request, const char *name);
