// Serving a request one sample at a time, so that no layout, batch or index map is left to get
// wrong.
#pragma once

#include <dlrand.h>
#include <dlrand/ops.h>

static inline bool is_basic_op(const dlrand_op_info *op) {
  return op->writes_keys || op->op == DLRAND_OP_BITS || op->op == DLRAND_OP_UNIFORM ||
         op->op == DLRAND_OP_NORMAL || op->op == DLRAND_OP_RANDINT || op->op == DLRAND_OP_BERNOULLI;
}

// The request is valid, and its tensors' data is on the host. An op that the kernel headers can
// draw by index is drawn so, and any other by the CPU backend.
void fill_by_samples(const dlrand_backend *cpu, const dlrand_request *request);
