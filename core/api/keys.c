// Making and deriving keys. Plain keys are derived by the CPU backend, as key batches of their own.
#include "loader/context.h"
#include "loader/key_form.h"

#include <dlrand/validate_tensor.h>

static dlrand_status find_generator(dlrand_context *context, const dlrand_backend *backend,
                                    DLDevice device, const char *name,
                                    const dlrand_generator **generator, dlrand_error *error) {
  if (!context) return DLRAND_INVALID(error, "context is NULL");
  if (name && !*name) return DLRAND_INVALID(error, "generator is empty; give a name, or NULL");
  if (!backend) DLRAND_TRY(dlrand_default_backend(context, device, &backend, error));
  return dlrand_require_generator(backend->plugin, name ? name : "philox", generator, error);
}

dlrand_status dlrand_host_generator(dlrand_context *context, const char *name,
                                    const dlrand_generator **generator, dlrand_error *error) {
  return find_generator(context, NULL, (DLDevice){kDLCPU, 0}, name, generator, error);
}

// The op writes its words straight into the key structs, which are then completed.
dlrand_status dlrand_derive_keys(dlrand_context *context, uint32_t op, const dlrand_key *key,
                                 const dlrand_param *param, size_t count, dlrand_key *results,
                                 const dlrand_options *options, dlrand_error *error) {
  DLRAND_TRY(dlrand_check_key_form(key, error));
  if (count && !results) return DLRAND_INVALID(error, "the pointer for the resulting key is NULL");
  if (count >= DLRAND_MAX_SPAN / sizeof *results)
    return DLRAND_INVALID(error, "count is %zu, which overflows the limit of 2^60 bytes", count);
  const dlrand_key parent = *key;
  const size_t word_bytes = parent.word_bits / 8U, used = parent.word_count * word_bytes;
  const int64_t shape[] = {(int64_t)count, parent.word_count};
  DLTensor out =
      dlrand_host_tensor(results, word_bytes == 8 ? DLRAND_UINT64 : DLRAND_UINT32, 2, shape);
  out.strides = (int64_t[]){(int64_t)(sizeof *results / word_bytes), 1};
  out.byte_offset = offsetof(dlrand_key, words);
  DLRAND_TRY(dlrand_draw(context, op, &parent, &out, param, param != NULL, options, error));
  for (size_t i = 0; i < count; i++) {
    memcpy(&results[i], &parent, offsetof(dlrand_key, words));
    memset((char *)&results[i].words + used, 0, sizeof parent.words - used);
  }
  return DLRAND_OK;
}

dlrand_status dlrand_make_key(dlrand_context *context, const char *generator, uint64_t seed,
                              dlrand_key *key, dlrand_error *error) {
  const dlrand_generator *found = NULL;
  DLRAND_TRY(dlrand_host_generator(context, generator, &found, error));
  const dlrand_param param = dlrand_uint(seed);
  return dlrand_derive_keys(context, DLRAND_OP_KEY, &found->zero_key, &param, 1, key, NULL, error);
}

dlrand_status dlrand_split(dlrand_context *context, const dlrand_key *key, size_t count,
                           dlrand_key *children, dlrand_error *error) {
  return dlrand_derive_keys(context, DLRAND_OP_SPLIT, key, NULL, count, children, NULL, error);
}

dlrand_status dlrand_fold_in(dlrand_context *context, const dlrand_key *key, uint64_t data,
                             dlrand_key *child, dlrand_error *error) {
  const dlrand_param param = dlrand_uint(data);
  return dlrand_derive_keys(context, DLRAND_OP_FOLD_IN, key, &param, 1, child, NULL, error);
}

dlrand_status dlrand_fold_in_string(dlrand_context *context, const dlrand_key *key,
                                    const char *text, size_t length, dlrand_key *child,
                                    dlrand_error *error) {
  if (length > UINT32_MAX)
    return DLRAND_INVALID(error, "text has length %zu; the limit is 2^32 - 1", length);
  const dlrand_param param = dlrand_string(text, (uint32_t)length);
  return dlrand_derive_keys(context, DLRAND_OP_FOLD_IN_STRING, key, &param, 1, child, NULL, error);
}

dlrand_status dlrand_make_key_batch(dlrand_context *context, const char *generator,
                                    const DLTensor *out, dlrand_param seed,
                                    const dlrand_options *options, dlrand_error *error) {
  DLRAND_TRY(dlrand_check_shape("out", out, error));
  if (options) DLRAND_TRY(dlrand_check_options(options, error));
  const dlrand_generator *found = NULL;
  DLRAND_TRY(find_generator(context, options ? options->backend : NULL, out->device, generator,
                            &found, error));
  return dlrand_draw(context, DLRAND_OP_KEY, &found->zero_key, out, &seed, 1, options, error);
}

dlrand_status dlrand_split_batch(dlrand_context *context, const dlrand_key *key,
                                 const DLTensor *out, const dlrand_options *options,
                                 dlrand_error *error) {
  return dlrand_draw(context, DLRAND_OP_SPLIT, key, out, NULL, 0, options, error);
}

dlrand_status dlrand_fold_in_batch(dlrand_context *context, const dlrand_key *key,
                                   const DLTensor *out, dlrand_param data,
                                   const dlrand_options *options, dlrand_error *error) {
  const uint32_t op =
      data.kind == DLRAND_PARAM_STRING ? DLRAND_OP_FOLD_IN_STRING : DLRAND_OP_FOLD_IN;
  return dlrand_draw(context, op, key, out, &data, 1, options, error);
}
