// Visiting a valid request one sample at a time, for a plugin on host memory that prefers
// being short to being fast.
#ifndef DLRAND_WALK_H
#define DLRAND_WALK_H

#include "ops.h"
#include "values.h"

#include <dlrand/kernel/philox.h>

typedef struct dlrand_sample {
  dlrand_stream stream;
  uint64_t index;
  char *out;
  const char *params[DLRAND_MAX_PARAMS]; // For dlrand_real_value and dlrand_integer_value.
} dlrand_sample;

static inline uint64_t dlrand_sample_count(const dlrand_request *request) {
  return dlrand_product(request->out->shape, dlrand_sample_rank(request));
}

// The sample at a row-major position over the batch and run axes.
static inline dlrand_sample dlrand_find_sample(const dlrand_request *request, uint64_t position) {
  const DLTensor *out = request->out, *keys = request->key_batch;
  dlrand_sample sample = {
      {request->key.words.u64[0], request->key.words.u64[1], request->counter_xor},
      request->index_origin,
      dlrand_first_element(out),
      {NULL}};
  for (uint32_t i = 0; i < DLRAND_MAX_PARAMS; i++) {
    const DLTensor *tensor = dlrand_param_tensor(request, i);
    // A scalar's address is never read, and never moves.
    sample.params[i] = tensor ? dlrand_first_element(tensor) : "";
  }
  int64_t key_offset = 0;
  for (int axis = dlrand_sample_rank(request) - 1; axis >= 0; axis--) {
    const int64_t coordinate = (int64_t)(position % (uint64_t)out->shape[axis]);
    position /= (uint64_t)out->shape[axis];
    sample.index += (uint64_t)(coordinate * dlrand_index_stride(request, axis));
    sample.out += coordinate * dlrand_byte_stride(out, axis);
    key_offset += coordinate * dlrand_key_byte_stride(request, axis);
    for (uint32_t i = 0; i < request->param_count; i++)
      sample.params[i] += coordinate * dlrand_param_byte_stride(request, i, axis);
  }
  if (keys) {
    const char *key = dlrand_first_element(keys) + key_offset;
    const int64_t step = dlrand_byte_stride(keys, keys->ndim - 1);
    sample.stream.seed = dlrand_load_key_word(key, keys->dtype.bits, step, 0);
    if (request->key.word_count * request->key.word_bits > 64)
      sample.stream.offset = dlrand_load_key_word(key, keys->dtype.bits, step, 1);
  }
  return sample;
}

// Writes as many of the low bits as the output's dtype has.
static inline void dlrand_store_sample(const DLTensor *out, char *address, uint64_t bits) {
  memcpy(address, &bits, (size_t)dlrand_element_bytes(out));
}

static inline void dlrand_store_key(const DLTensor *out, char *address, dlrand_block key) {
  const int64_t bytes = dlrand_element_bytes(out), step = dlrand_byte_stride(out, out->ndim - 1);
  for (int64_t i = 0; i * bytes < (int64_t)sizeof key; i++)
    memcpy(address + i * step, (const char *)key.words + i * bytes, (size_t)bytes);
}

#endif
