// The validator: every rule of a request that holds for all generators. Parameter values are the
// generator's affair, so a philox plugin calls dlrand_philox_validate in philox.h instead.
#ifndef DLRAND_VALIDATE_H
#define DLRAND_VALIDATE_H

#include "validate_params.h"

#define DLRAND_INDEX_LIMIT ((uint64_t)1 << 63)

static inline dlrand_status dlrand_check_key(const dlrand_key *key, const dlrand_key *zero_key,
                                             dlrand_error *error) {
  if (memcmp(key->generator, zero_key->generator, sizeof key->generator) != 0)
    return DLRAND_INVALID(error, "key is for generator \"%.14s\", but this is \"%.14s\"",
                          key->generator, zero_key->generator);
  if (key->word_bits != zero_key->word_bits || key->word_count != zero_key->word_count)
    return DLRAND_INVALID(error, "key has %d words of %d bits; a %.14s key has %d of %d",
                          key->word_count, key->word_bits, key->generator, zero_key->word_count,
                          zero_key->word_bits);
  for (int i = key->word_count * key->word_bits / 32; i < 12; i++)
    if (key->words.u32[i])
      return DLRAND_INVALID(error, "key has non-zero bytes past its %d words", key->word_count);
  return DLRAND_OK;
}

// Checks the last axis of a tensor of keys.
static inline dlrand_status dlrand_check_key_words(const char *name, const DLTensor *keys,
                                                   const dlrand_key *key, dlrand_error *error) {
  if (keys->dtype.bits > key->word_bits)
    return DLRAND_INVALID(error, "%s has dtype uint64, but %.14s keys have uint32 words", name,
                          key->generator);
  const int words = key->word_count * key->word_bits / keys->dtype.bits;
  if (keys->ndim > 0 && keys->shape[keys->ndim - 1] == words) return DLRAND_OK;
  return DLRAND_INVALID(error, "%s has shape %s; its last axis must hold a %.14s key, %d %s words",
                        name, dlrand_list_text(keys->shape, keys->ndim).text, key->generator, words,
                        dlrand_dtype_text(keys->dtype).text);
}

static inline dlrand_status dlrand_check_key_batch(const dlrand_request *request, DLDevice device,
                                                   dlrand_error *error) {
  const DLTensor *keys = request->key_batch, *out = request->out;
  if (request->op == DLRAND_OP_KEY)
    return DLRAND_INVALID(error, "key_batch is set, but the op key reads only seeds");
  DLRAND_TRY(dlrand_check_tensor("key_batch", keys, DLRAND_KEY_TYPES, device, error));
  DLRAND_TRY(dlrand_check_key_words("key_batch", keys, &request->key, error));
  if (keys->ndim != request->batch_rank + 1)
    return DLRAND_INVALID(error, "key_batch has rank %d; with batch_rank %d it must have rank %d",
                          keys->ndim, request->batch_rank, request->batch_rank + 1);
  for (int axis = 0; axis < request->batch_rank; axis++)
    if (keys->shape[axis] != 1 && keys->shape[axis] != out->shape[axis])
      return DLRAND_INVALID(error,
                            "key_batch has batch shape %s, but out has %s; each extent must be "
                            "equal or 1",
                            dlrand_list_text(keys->shape, request->batch_rank).text,
                            dlrand_list_text(out->shape, request->batch_rank).text);
  if (dlrand_is_empty(out)) return DLRAND_OK;
  // Values could overwrite a key that other values have yet to read.
  const bool in_place = dlrand_describe_op(request->op)->writes_keys;
  return dlrand_check_apart("key_batch", keys, out, in_place, error);
}

// The output is not empty.
static inline dlrand_status dlrand_check_index_map(const dlrand_request *request, int sample_rank,
                                                   dlrand_error *error) {
  uint64_t largest = request->index_origin, descent = 0;
  bool fits = largest < DLRAND_INDEX_LIMIT;
  for (int axis = request->batch_rank; fits && axis < sample_rank; axis++) {
    const int64_t stride = dlrand_index_stride(request, axis);
    fits = dlrand_add_product(stride < 0 ? &descent : &largest, dlrand_magnitude(stride),
                              (uint64_t)request->out->shape[axis] - 1, DLRAND_INDEX_LIMIT);
  }
  if (!fits || descent > request->index_origin)
    return DLRAND_INVALID(error,
                          "the index map, from index_origin %" PRIu64
                          ", leaves the logical indices 0 to 2^63 - 1",
                          request->index_origin);
  if (request->run_length > DLRAND_INDEX_LIMIT ||
      (request->run_length && request->run_length <= largest))
    return DLRAND_INVALID(error,
                          "run_length is %" PRIu64 "; it must exceed the largest logical index, "
                          "%" PRIu64 ", and be at most 2^63",
                          request->run_length, largest);
  return DLRAND_OK;
}

// Checks a request to the generator whose keys look like `zero_key`, on `device`.
static inline dlrand_status dlrand_validate(const dlrand_request *request,
                                            const dlrand_key *zero_key, DLDevice device,
                                            dlrand_error *error) {
  DLRAND_TRY(
      dlrand_check_struct("request", request, DLRAND_REQUEST_MIN_SIZE, sizeof *request, error));
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  if (!op)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "op %" PRIu32 " is unknown to this plugin",
                       request->op);
  DLRAND_TRY(dlrand_check_flags("request", request->flags,
                                DLRAND_INCLUSIVE_HIGH | DLRAND_INDEPENDENT, error));
  if (request->reserved)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "request.reserved must be 0");
  if (request->flags & ~op->flags)
    return DLRAND_INVALID(error, "flags has bits 0x%" PRIx32 ", which do not apply to %s",
                          request->flags & ~op->flags, op->name);
  DLRAND_TRY(dlrand_check_key(&request->key, zero_key, error));

  const DLTensor *out = request->out;
  DLRAND_TRY(dlrand_check_tensor("out", out, op->types, device, error));
  if (op->writes_keys) DLRAND_TRY(dlrand_check_key_words("out", out, zero_key, error));
  if (out->ndim < op->event_rank)
    return DLRAND_INVALID(
        error, "out has rank 0; %s needs a last axis for each sample's components", op->name);
  const int sample_rank = out->ndim - op->event_rank;
  if (request->batch_rank < 0 || request->batch_rank > sample_rank)
    return DLRAND_INVALID(
        error, "batch_rank is %d, but out, of shape %s, has room for 0 to %d batch axes",
        request->batch_rank, dlrand_list_text(out->shape, out->ndim).text, sample_rank);
  if (!dlrand_is_empty(out)) DLRAND_TRY(dlrand_check_writable(out, error));
  if (request->key_batch) DLRAND_TRY(dlrand_check_key_batch(request, device, error));
  DLRAND_TRY(dlrand_check_params(request, op, device, error));
  return dlrand_is_empty(out) ? DLRAND_OK : dlrand_check_index_map(request, sample_rank, error);
}

// Checks `scratch` or `state`, of a request that is otherwise valid.
static inline dlrand_status dlrand_check_bytes(const char *name, const DLTensor *tensor,
                                               const dlrand_request *request, uint64_t bytes,
                                               bool exactly, DLDevice device, dlrand_error *error) {
  DLRAND_TRY(dlrand_check_tensor(name, tensor, 1U << DLRAND_UINT8, device, error));
  if (tensor->ndim != 1 || (uint64_t)tensor->shape[0] < bytes ||
      (exactly && (uint64_t)tensor->shape[0] > bytes) ||
      (tensor->strides && tensor->strides[0] != 1))
    return DLRAND_INVALID(
        error, "%s has shape %s; it must be one dense axis of %s%" PRIu64 " bytes", name,
        dlrand_list_text(tensor->shape, tensor->ndim).text, exactly ? "" : "at least ", bytes);
  const DLTensor *others[3 + DLRAND_MAX_PARAMS] = {request->out, request->key_batch,
                                                   exactly ? NULL : request->state};
  for (uint32_t i = 0; i < request->param_count; i++)
    others[3 + i] = dlrand_param_tensor(request, i);
  for (size_t i = 0; i < sizeof others / sizeof(const DLTensor *); i++)
    if (others[i] && !dlrand_is_empty(others[i]) &&
        dlrand_check_apart("", others[i], tensor, false, NULL) != DLRAND_OK)
      return DLRAND_INVALID(
          error, "%s overlaps another tensor of the request; it must be apart from them all", name);
  return DLRAND_OK;
}

// For a valid request that needs `bytes` of scratch, which is not 0.
static inline dlrand_status dlrand_check_scratch(const dlrand_request *request, uint64_t bytes,
                                                 DLDevice device, dlrand_error *error) {
  if (request->scratch)
    return dlrand_check_bytes("scratch", request->scratch, request, bytes, false, device, error);
  return DLRAND_INVALID(
      error, "scratch is NULL, but this request needs %" PRIu64 " bytes, as prepare says", bytes);
}

// For a valid request to a generator with that `state_bytes`.
static inline dlrand_status dlrand_check_state(const dlrand_request *request, uint32_t bytes,
                                               DLDevice device, dlrand_error *error) {
  if (!request->state) return DLRAND_OK;
  if (!bytes)
    return DLRAND_INVALID(error, "state is set, but %.14s has none", request->key.generator);
  if (request->batch_rank || request->key_batch)
    return DLRAND_INVALID(error, "state is set, so there can be no batch");
  if (request->op == DLRAND_OP_KEY &&
      (dlrand_param_tensor(request, 0) ||
       dlrand_product(request->out->shape, request->out->ndim - 1) != 1))
    return DLRAND_INVALID(error, "to seed a state, seed must be a scalar and out one key");
  return dlrand_check_bytes("state", request->state, request, bytes, true, device, error);
}

// Checks the argument of `describe_device`.
static inline dlrand_status dlrand_validate_info(const dlrand_device_info *info,
                                                 dlrand_error *error) {
  if (info && info->size >= DLRAND_DEVICE_INFO_MIN_SIZE) return DLRAND_OK;
  return DLRAND_INVALID(error, "info is NULL, or its size is not the struct's sizeof");
}

// Checks the arguments of `open`, all but the device index and the native context.
static inline dlrand_status dlrand_validate_open(const dlrand_open_args *args,
                                                 dlrand_error *error) {
  DLRAND_TRY(dlrand_check_struct("args", args, DLRAND_OPEN_ARGS_MIN_SIZE, sizeof *args, error));
  DLRAND_TRY(dlrand_check_flags("args", args->flags, 0, error));
  const dlrand_host *host = args->host;
  if (!host) return DLRAND_OK;
  // It is a table of offers, so services that this plugin does not know are no error.
  if (host->size < DLRAND_HOST_MIN_SIZE)
    return DLRAND_INVALID(error, "host.size is %" PRIu32 "; set it to the struct's sizeof, %zu",
                          host->size, sizeof *host);
  if (!host->allocate != !host->release)
    return DLRAND_INVALID(error, "host has only one of allocate and release; give both or neither");
  if (host->parallel_for && !host->thread_count)
    return DLRAND_INVALID(error, "host.thread_count is 0; with parallel_for it must be at least 1");
  return DLRAND_OK;
}

#endif
