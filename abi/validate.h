// The validator: every rule of a request that holds for all generators. Parameter values are the
// generator's affair, so a philox plugin calls dlrand_philox_validate in philox.h instead.
#ifndef DLRAND_VALIDATE_H
#define DLRAND_VALIDATE_H

#include "ops.h"
#include "validate_tensor.h"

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

static inline dlrand_status dlrand_check_tensor_param(const dlrand_request *request,
                                                      const dlrand_param_info *info,
                                                      const DLTensor *tensor, DLDevice device,
                                                      dlrand_error *error) {
  const DLTensor *out = request->out;
  const uint32_t types =
      info->accepts == DLRAND_REAL_PARAM ? DLRAND_FLOAT_TYPES : DLRAND_INTEGER_TYPES;
  DLRAND_TRY(dlrand_check_tensor(info->name, tensor, types, device, error));
  const int rank = dlrand_sample_rank(request), lead = rank - tensor->ndim;
  bool broadcasts = lead >= 0;
  for (int axis = 0; broadcasts && axis < tensor->ndim; axis++)
    broadcasts = tensor->shape[axis] == 1 || tensor->shape[axis] == out->shape[lead + axis];
  if (!broadcasts)
    return DLRAND_INVALID(error, "%s has shape %s, which does not broadcast to out's %s",
                          info->name, dlrand_list_text(tensor->shape, tensor->ndim).text,
                          dlrand_list_text(out->shape, rank).text);
  return dlrand_is_empty(out) ? DLRAND_OK
                              : dlrand_check_apart(info->name, tensor, out, true, error);
}

static inline dlrand_status dlrand_check_param(const dlrand_request *request,
                                               const dlrand_param_info *info,
                                               const dlrand_param *param, DLDevice device,
                                               dlrand_error *error) {
  if (param->kind < DLRAND_PARAM_INT64 || param->kind > DLRAND_PARAM_STRING)
    return DLRAND_INVALID(error, "%s has kind %" PRIu32 ", which is no DLRAND_PARAM_ constant",
                          info->name, param->kind);
  if (info->accepts == DLRAND_STRING_PARAM) {
    if (param->kind != DLRAND_PARAM_STRING)
      return DLRAND_INVALID(error, "%s must be a string", info->name);
    if (param->length && !param->value.string)
      return DLRAND_INVALID(error, "%s is NULL but has length %" PRIu32, info->name, param->length);
    return DLRAND_OK;
  }
  if (param->kind == DLRAND_PARAM_STRING || param->length)
    return DLRAND_INVALID(error, "%s must be a number or a tensor, with length 0", info->name);
  if (param->kind == DLRAND_PARAM_DOUBLE && info->accepts == DLRAND_INTEGER_PARAM)
    return DLRAND_INVALID(error, "%s is a double; it must be an integer", info->name);
  if (param->kind != DLRAND_PARAM_TENSOR) return DLRAND_OK;
  return dlrand_check_tensor_param(request, info, param->value.tensor, device, error);
}

static inline dlrand_status dlrand_check_params(const dlrand_request *request,
                                                const dlrand_op_info *op, DLDevice device,
                                                dlrand_error *error) {
  if (request->param_count != op->param_count)
    return DLRAND_INVALID(error, "param_count is %" PRIu32 "; %s takes %" PRIu32,
                          request->param_count, op->name, op->param_count);
  if (op->param_count && !request->params) return DLRAND_INVALID(error, "params is NULL");
  for (uint32_t i = 0; i < op->param_count; i++)
    DLRAND_TRY(dlrand_check_param(request, &op->params[i], &request->params[i], device, error));
  return DLRAND_OK;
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
  DLRAND_TRY(dlrand_check_flags("request", request->flags, DLRAND_INCLUSIVE_HIGH, error));
  if (request->reserved)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "request.reserved must be 0");
  if (request->flags & ~op->flags)
    return DLRAND_INVALID(error, "flags has bits 0x%" PRIx32 ", which do not apply to %s",
                          request->flags & ~op->flags, op->name);
  DLRAND_TRY(dlrand_check_key(&request->key, zero_key, error));

  const DLTensor *out = request->out;
  DLRAND_TRY(dlrand_check_tensor("out", out, op->types, device, error));
  if (op->writes_keys) DLRAND_TRY(dlrand_check_key_words("out", out, zero_key, error));
  const int sample_rank = out->ndim - dlrand_event_rank(op);
  if (request->batch_rank < 0 || request->batch_rank > sample_rank)
    return DLRAND_INVALID(
        error, "batch_rank is %d, but out, of shape %s, has room for 0 to %d batch axes",
        request->batch_rank, dlrand_list_text(out->shape, out->ndim).text, sample_rank);
  if (!dlrand_is_empty(out)) {
    DLRAND_TRY(dlrand_check_writable(out, error));
    DLRAND_TRY(dlrand_check_index_map(request, sample_rank, error));
  }
  if (request->key_batch) DLRAND_TRY(dlrand_check_key_batch(request, device, error));
  return dlrand_check_params(request, op, device, error);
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
