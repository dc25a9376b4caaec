// An op that makes each element alone, with a number for each parameter.
#pragma once

#include "harness.h"

// `params` are in the op's order. A fused op's x is one value, and `choice` has no weights.
typedef struct sampler {
  uint32_t op;
  dlrand_type type;
  double params[4];
} sampler;

// These leave out the op's prefix. A table's rows have no type, and get one from in_type.
#define CASE(name, ...)                                                                            \
  {                                                                                                \
    .op = DLRAND_OP_##name, .params = { __VA_ARGS__ }                                              \
  }
#define SAMPLER(name, dtype, ...) ((sampler){DLRAND_OP_##name, dtype, {__VA_ARGS__}})

static inline sampler in_type(sampler s, dlrand_type type) {
  s.type = type;
  return s;
}

// It points into itself, so it cannot be copied.
typedef struct sampler_params {
  dlrand_param list[4];
  DLTensor x;
  double x_storage;
} sampler_params;

void make_params(sampler s, sampler_params *params);

// Fills CHUNK values.
void draw_chunk(sampler s, dlrand_key key, double *values);

// Such as "gamma(2.5, 1) float32".
dlrand_text sampler_text(sampler s);
