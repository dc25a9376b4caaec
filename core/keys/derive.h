// Finding a generator by name, and deriving the library's own keys with it.
#pragma once

#include "loader/context.h"

typedef struct bound_generator {
  const dlrand_backend *backend;
  const dlrand_generator *vtable;
} bound_generator;

#define DLRAND_HOST_DEVICE ((DLDevice){kDLCPU, 0})

// `name` is NULL for "philox". A NULL `backend` stands for the default one of `device`.
dlrand_status dlrand_bind_generator(dlrand_context *context, const dlrand_backend *backend,
                                    DLDevice device, const char *name, bound_generator *generator,
                                    dlrand_error *error);

// Runs a seeding or a fold on the host, straight on the vtable: it is no caller's use of a key, so
// no check sees it. `state` may be NULL, and `child` may be `key`.
dlrand_status dlrand_derive_key(const bound_generator *generator, uint32_t op,
                                const dlrand_key *key, dlrand_param data, const DLTensor *state,
                                dlrand_key *child, dlrand_error *error);

static inline uint32_t dlrand_fold_op(dlrand_param data) {
  return data.kind == DLRAND_PARAM_STRING ? DLRAND_OP_FOLD_IN_STRING : DLRAND_OP_FOLD_IN;
}

static inline dlrand_type dlrand_word_type(const dlrand_key *key) {
  return key->word_bits == 64 ? DLRAND_UINT64 : DLRAND_UINT32;
}
