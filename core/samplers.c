// The typed calls that fill tensors with values.
#include <dlrand.h>

dlrand_status dlrand_bits(dlrand_context *context, const dlrand_key *key, const DLTensor *out,
                          const dlrand_options *options, dlrand_error *error) {
  return dlrand_draw(context, DLRAND_OP_BITS, key, out, NULL, 0, options, error);
}

dlrand_status dlrand_uniform(dlrand_context *context, const dlrand_key *key, const DLTensor *out,
                             dlrand_param low, dlrand_param high, const dlrand_options *options,
                             dlrand_error *error) {
  const dlrand_param params[] = {low, high};
  return dlrand_draw(context, DLRAND_OP_UNIFORM, key, out, params, 2, options, error);
}

dlrand_status dlrand_normal(dlrand_context *context, const dlrand_key *key, const DLTensor *out,
                            dlrand_param mean, dlrand_param std, const dlrand_options *options,
                            dlrand_error *error) {
  const dlrand_param params[] = {mean, std};
  return dlrand_draw(context, DLRAND_OP_NORMAL, key, out, params, 2, options, error);
}

dlrand_status dlrand_randint(dlrand_context *context, const dlrand_key *key, const DLTensor *out,
                             dlrand_param low, dlrand_param high, const dlrand_options *options,
                             dlrand_error *error) {
  const dlrand_param params[] = {low, high};
  return dlrand_draw(context, DLRAND_OP_RANDINT, key, out, params, 2, options, error);
}

dlrand_status dlrand_bernoulli(dlrand_context *context, const dlrand_key *key, const DLTensor *out,
                               dlrand_param p, const dlrand_options *options, dlrand_error *error) {
  return dlrand_draw(context, DLRAND_OP_BERNOULLI, key, out, &p, 1, options, error);
}
