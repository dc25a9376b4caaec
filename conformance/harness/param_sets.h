// The parameters that each op is tried with. They are passed as scalars, and they are also the
// elements of tensor parameters, where the refused ones give markers.
#ifndef DLRAND_CONFORMANCE_PARAM_SETS_H
#define DLRAND_CONFORMANCE_PARAM_SETS_H

#include "reference/ops.h"

typedef struct scalar {
  uint32_t kind; // A DLRAND_PARAM_ constant.
  ref_param value;
} scalar;

scalar real_scalar(double value);
scalar integer_scalar(ref_integer value); // int64 if it fits, else uint64.
scalar unsigned_scalar(uint64_t value);
scalar string_scalar(const char *text, size_t size);

typedef enum acceptance {
  ACCEPTED,
  REFUSED_TOGETHER,
  REFUSED_FOR_FIRST, // Even if the other parameter is a tensor.
  REFUSED_FOR_SECOND,
} acceptance;

typedef struct param_set {
  const char *name;
  acceptance fate;
  uint32_t flags;
  scalar values[REF_MAX_PARAMS];
} param_set;

// The first set is the usual one, for cases about something else: it should take no shortcut
// through a sampler, and stay good if its reals grow by half or its integers by 15. The second is
// the one most likely to have a fast path.
typedef struct param_list {
  size_t count;
  param_set sets[40];
} param_list;

// Adds the sets that suit an output type.
typedef void param_source(ref_type type, param_list *list);

param_source no_params, integer_params, string_params;
param_source uniform_params, normal_params, randint_params, bernoulli_params;

#endif
