// Reading a call's options.
#pragma once

#include <dlrand.h>
#include <dlrand/ops.h>
#include <dlrand/validate_tensor.h>

enum { OPTIONS_MIN_SIZE = 120 };
enum {
  CHECK_FLAGS = DLRAND_REPLAY | DLRAND_CHECK_ELEMENTS | DLRAND_NO_CHECK | DLRAND_ALLOW_INEXACT |
                DLRAND_BROADCAST_KEYS | DLRAND_DISPOSABLE_OUTPUT
};

// Checks that the options can be read.
DLRAND_FN dlrand_status dlrand_check_options(const dlrand_options *options, dlrand_error *error) {
  DLRAND_TRY(dlrand_check_struct("options", options, OPTIONS_MIN_SIZE, sizeof *options, error));
  if (options->reserved)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "options.reserved must be 0");
  if (options->check_flags & ~(uint64_t)CHECK_FLAGS)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED,
                       "options.check_flags has bits 0x%" PRIx64
                       ", which this library does not know",
                       options->check_flags & ~(uint64_t)CHECK_FLAGS);
  if (!options->key_batch) return DLRAND_OK;
  DLRAND_TRY(dlrand_check_shape("key_batch", options->key_batch, error));
  if (options->key_batch->ndim) return DLRAND_OK;
  return DLRAND_INVALID(error, "key_batch has rank 0; it needs a last axis for each key's words");
}

// Checks the options' shard, and sets the request's index map to it. `strides` is storage for that.
dlrand_status dlrand_map_shard(const dlrand_options *options, const dlrand_op_info *op,
                               dlrand_request *request, int64_t *strides, dlrand_error *error);
