// Copying a tile's values from their slots to the output.
#ifndef DLRAND_CPU_ENGINE_SCATTER_H
#define DLRAND_CPU_ENGINE_SCATTER_H

#include "tile.h"

void scatter(const struct tile *tile);

// Whether a value's bytes are adjacent in the output, which a key's words need not be.
static inline bool has_packed_values(const dlrand_request *request) {
  return !dlrand_describe_op(request->op)->writes_keys ||
         dlrand_stride(request->out, request->out->ndim - 1) == 1;
}

#endif
