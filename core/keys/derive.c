#include "derive.h"

dlrand_status dlrand_bind_generator(dlrand_context *context, const dlrand_backend *backend,
                                    DLDevice device, const char *name, bound_generator *generator,
                                    dlrand_error *error) {
  if (!context) return DLRAND_INVALID(error, "context is NULL");
  if (name && !*name) return DLRAND_INVALID(error, "generator is empty; give a name, or NULL");
  if (!backend) DLRAND_TRY(dlrand_default_backend(context, device, &backend, error));
  generator->backend = backend;
  return dlrand_require_generator(backend->plugin, name ? name : "philox", &generator->vtable,
                                  error);
}

dlrand_status dlrand_derive_key(const bound_generator *generator, uint32_t op,
                                const dlrand_key *key, dlrand_param data, const DLTensor *state,
                                dlrand_key *child, dlrand_error *error) {
  dlrand_key derived = {0};
  memcpy(&derived, key, offsetof(dlrand_key, words));
  const int64_t shape[] = {1, key->word_count};
  const DLTensor out = dlrand_host_tensor(&derived.words, dlrand_word_type(key), 2, shape);
  const dlrand_request request = {.size = sizeof request,
                                  .op = op,
                                  .key = *key,
                                  .out = &out,
                                  .param_count = 1,
                                  .params = &data,
                                  .state = state};
  DLRAND_TRY(generator->vtable->generate(generator->backend->device, &request, error));
  *child = derived;
  return DLRAND_OK;
}
