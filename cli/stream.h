// Drawing a tensor of any size in bounded memory: each chunk is a shard of the whole.
#pragma once

#include "writer.h"

#include <dlrand.h>

typedef struct draw_spec {
  const dlrand_op_info *op;
  dlrand_param params[DLRAND_MAX_PARAMS];
  uint32_t flags;
  uint64_t check_flags;
  dlrand_key key;
  axis_list shape, global_shape, offset; // The first lies inside the second.
} draw_spec;

// Writes nothing if the request is refused, and stops early if a write fails.
dlrand_status stream_shards(dlrand_context *context, const dlrand_backend *backend,
                            const draw_spec *spec, writer *out, dlrand_error *error);

// Likewise for a drawing whose generator has no shards, which is_sequence tells.
bool is_sequence(const draw_spec *spec);
dlrand_status stream_sequence(dlrand_context *context, const dlrand_backend *backend,
                              const draw_spec *spec, writer *out, dlrand_error *error);
