// Making and deriving keys. Single keys are derived by the CPU backend, as key batches.
#include "call/options.h"
#include "keys/derive.h"
#include "loader/key_form.h"

// The op writes its words straight into the key structs, which are then completed.
static dlrand_status derive_keys(dlrand_context *context, uint32_t op, const dlrand_key *key,
                                 const dlrand_param *param, size_t count, dlrand_key *results,
                                 dlrand_error *error) {
  DLRAND_TRY(dlrand_check_key_form(key, error));
  if (count && !results) return DLRAND_INVALID(error, "the pointer for the resulting key is NULL");
  if (count >= DLRAND_MAX_SPAN / sizeof *results)
    return DLRAND_INVALID(error, "count is %zu, which overflows the limit of 2^60 bytes", count);
  const dlrand_key parent = *key;
  const size_t word_bytes = parent.word_bits / 8U, used = parent.word_count * word_bytes;
  const int64_t shape[] = {(int64_t)count, parent.word_count};
  DLTensor out = dlrand_host_tensor(results, dlrand_word_type(&parent), 2, shape);
  out.strides = (int64_t[]){(int64_t)(sizeof *results / word_bytes), 1};
  out.byte_offset = offsetof(dlrand_key, words);
  DLRAND_TRY(dlrand_draw(context, op, &parent, &out, param, param != NULL, NULL, error));
  for (size_t i = 0; i < count; i++) {
    memcpy(&results[i], &parent, offsetof(dlrand_key, words));
    memset((char *)&results[i].words + used, 0, sizeof parent.words - used);
  }
  return DLRAND_OK;
}

dlrand_status dlrand_make_key(dlrand_context *context, const char *generator, uint64_t seed,
                              dlrand_key *key, dlrand_error *error) {
  bound_generator found;
  DLRAND_TRY(dlrand_bind_generator(context, NULL, DLRAND_HOST_DEVICE, generator, &found, error));
  const dlrand_param param = dlrand_uint(seed);
  return derive_keys(context, DLRAND_OP_KEY, &found.vtable->zero_key, &param, 1, key, error);
}

dlrand_status dlrand_split(dlrand_context *context, const dlrand_key *key, size_t count,
                           dlrand_key *children, dlrand_error *error) {
  return derive_keys(context, DLRAND_OP_SPLIT, key, NULL, count, children, error);
}

dlrand_status dlrand_fold_in(dlrand_context *context, const dlrand_key *key, uint64_t data,
                             dlrand_key *child, dlrand_error *error) {
  const dlrand_param param = dlrand_uint(data);
  return derive_keys(context, DLRAND_OP_FOLD_IN, key, &param, 1, child, error);
}

dlrand_status dlrand_fold_in_string(dlrand_context *context, const dlrand_key *key,
                                    const char *text, size_t length, dlrand_key *child,
                                    dlrand_error *error) {
  if (length > UINT32_MAX)
    return DLRAND_INVALID(error, "text has length %zu; the limit is 2^32 - 1", length);
  const dlrand_param param = dlrand_string(text, (uint32_t)length);
  return derive_keys(context, DLRAND_OP_FOLD_IN_STRING, key, &param, 1, child, error);
}

dlrand_status dlrand_make_key_batch(dlrand_context *context, const char *generator,
                                    const DLTensor *out, dlrand_param seed,
                                    const dlrand_options *options, dlrand_error *error) {
  DLRAND_TRY(dlrand_check_shape("out", out, error));
  if (options) DLRAND_TRY(dlrand_check_options(options, error));
  bound_generator found;
  DLRAND_TRY(dlrand_bind_generator(context, options ? options->backend : NULL, out->device,
                                   generator, &found, error));
  return dlrand_draw(context, DLRAND_OP_KEY, &found.vtable->zero_key, out, &seed, 1, options,
                     error);
}

dlrand_status dlrand_split_batch(dlrand_context *context, const dlrand_key *key,
                                 const DLTensor *out, const dlrand_options *options,
                                 dlrand_error *error) {
  return dlrand_draw(context, DLRAND_OP_SPLIT, key, out, NULL, 0, options, error);
}

dlrand_status dlrand_fold_in_batch(dlrand_context *context, const dlrand_key *key,
                                   const DLTensor *out, dlrand_param data,
                                   const dlrand_options *options, dlrand_error *error) {
  return dlrand_draw(context, dlrand_fold_op(data), key, out, &data, 1, options, error);
}
