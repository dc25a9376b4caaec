// The key, state and validator of PyTorch's CPU generator. docs/spec/mt19937.md has its rules.
#ifndef DLRAND_MT19937_H
#define DLRAND_MT19937_H

#include "threefry.h"

enum {
  DLRAND_MT19937_WORDS = 624,
  DLRAND_MT19937_PERMUTATION_LIMIT = 214748364, // From here on PyTorch has another method.
};

// The bytes of torch.get_rng_state(). A request's state may be unaligned, so copy it into this.
typedef struct dlrand_mt19937_state {
  uint64_t seed;
  int32_t left, seeded;
  uint64_t next;
  uint64_t words[DLRAND_MT19937_WORDS];
  uint64_t unused_before;
  uint64_t cached; // The bits of a float64.
  uint64_t unused_after;
  int32_t has_cached;
  uint32_t unused_tail[3];
} dlrand_mt19937_state;

// What `generate` must check besides the request, unless it seeds the state.
static inline dlrand_status dlrand_mt19937_check_state(const dlrand_mt19937_state *state,
                                                       dlrand_error *error) {
  uint64_t any_word = 0;
  for (int i = 0; i < DLRAND_MT19937_WORDS; i++) any_word |= state->words[i];
  const char *fault = NULL;
  if (state->seeded != 1)
    fault = "it is not marked as seeded";
  else if (state->left < 1 || state->left > DLRAND_MT19937_WORDS ||
           state->next > DLRAND_MT19937_WORDS ||
           (state->left > 1 && state->next + (uint64_t)state->left != DLRAND_MT19937_WORDS + 1))
    fault = "left and next are no position among its 624 words";
  else if (!any_word || any_word >> 32)
    fault = "its words must be below 2^32, and not all 0";
  else if ((uint32_t)state->has_cached > 1 || (state->cached >> 52 & 0x7ff) == 0x7ff)
    fault = "its cached normal must be finite, with a flag of 0 or 1";
  return fault ? DLRAND_INVALID(error, "the mt19937 state is damaged: %s", fault) : DLRAND_OK;
}

static inline bool dlrand_is_whole_run(const dlrand_request *request) {
  if (dlrand_is_empty(request->out)) return true;
  uint64_t length = 1;
  for (int axis = dlrand_sample_rank(request) - 1; axis >= 0; axis--) {
    const uint64_t extent = (uint64_t)request->out->shape[axis];
    if (extent > 1 && (uint64_t)dlrand_index_stride(request, axis) != length) return false;
    length *= extent;
  }
  return !request->index_origin && (!request->run_length || request->run_length == length);
}

DLRAND_NOINLINE static dlrand_status dlrand_check_mt19937_params(const dlrand_request *request,
                                                                 dlrand_error *error) {
  DLRAND_TRY(dlrand_check_philox_params(request, error));
  const dlrand_param *params = request->params;
  if (request->op == DLRAND_OP_UNIFORM && request->out->dtype.bits < 64) {
    const double low = dlrand_scalar_real(&params[0]);
    const double high = dlrand_scalar_real(&params[1]);
    if (!isfinite((float)high - (float)low))
      return DLRAND_INVALID(error, "low is %s and high is %s; high - low must be a finite float32",
                            dlrand_real_text(low).text, dlrand_real_text(high).text);
  }
  if (request->op != DLRAND_OP_PERMUTATION) return DLRAND_OK;
  if (params[0].value.u64 >= DLRAND_MT19937_PERMUTATION_LIMIT)
    return dlrand_lacks(request, "permutation of 214748364 items or more", error);
  if (dlrand_element_count(request->out) == params[0].value.u64) return DLRAND_OK;
  return dlrand_lacks(request, "part of a permutation; out must have n elements", error);
}

// As dlrand_philox_validate. It does not read the state.
static inline dlrand_status dlrand_mt19937_validate(const dlrand_request *request, DLDevice device,
                                                    dlrand_error *error) {
  static const dlrand_key zero_key = DLRAND_MT19937_ZERO_KEY;
  DLRAND_TRY(dlrand_validate_in_set(request, &zero_key, DLRAND_MT19937_OPS,
                                    DLRAND_MT19937_STATE_BYTES, device, error));
  if (request->batch_rank || request->key_batch) return dlrand_lacks(request, "key batches", error);
  if (dlrand_param_tensor(request, 0) || dlrand_param_tensor(request, 1))
    return dlrand_lacks(request, "tensor parameters", error);
  if (request->counter_xor) return dlrand_lacks(request, "counter_xor", error);
  if (!dlrand_is_whole_run(request)) return dlrand_lacks(request, "shards", error);
  if (!request->state && request->op != DLRAND_OP_KEY)
    return DLRAND_INVALID(error, "state is NULL, but mt19937 draws only from a state or an Rng");
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = dlrand_check_mt19937_params(request, error);
  dlrand_leave_float_mode(mode);
  return status;
}

#endif
