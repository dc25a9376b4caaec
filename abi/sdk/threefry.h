// The keys and validators of the generators that follow JAX, Nx and XLA. docs/spec/threefry.md
// has their rules.
#ifndef DLRAND_THREEFRY_H
#define DLRAND_THREEFRY_H

#include "generator_keys.h"
#include "philox_params.h"

#include <dlrand/kernel/threefry.h>

static inline dlrand_status dlrand_lacks(const dlrand_request *request, const char *what,
                                         dlrand_error *error) {
  return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "the generator %.14s has no %s",
                     request->key.generator, what);
}

static inline dlrand_status dlrand_validate_in_set(const dlrand_request *request,
                                                   const dlrand_key *zero_key, uint64_t ops,
                                                   uint32_t state_bytes, DLDevice device,
                                                   dlrand_error *error) {
  DLRAND_TRY(dlrand_validate(request, zero_key, device, error));
  DLRAND_TRY(dlrand_check_state(request, state_bytes, device, error));
  if (dlrand_set_has(ops, zero_key->word_bits, request->op, request->out->dtype)) return DLRAND_OK;
  return dlrand_lacks(request, dlrand_describe_op(request->op)->name, error);
}

static inline double dlrand_round_param(double value, dlrand_rounding to) {
  return to.format == DLRAND_FORMAT_F64 ? value : dlrand_round_as32((float)value, to);
}

static inline dlrand_status dlrand_check_rounded_params(const dlrand_request *request, bool nx,
                                                        dlrand_error *error) {
  const DLDataType dtype = request->out->dtype;
  const dlrand_rounding to = {dlrand_format_of(dtype), nx};
  double values[2] = {0, 0};
  uint32_t scalars = 0;
  for (uint32_t i = 0; i < request->param_count; i++) {
    if (!dlrand_is_scalar(&request->params[i])) continue;
    const double given = dlrand_scalar_real(&request->params[i]);
    values[scalars++] = dlrand_round_param(given, to);
    if (isnan(given) || !isfinite(values[scalars - 1]))
      return DLRAND_INVALID(error, "%s is %s; it must be finite as a %s",
                            dlrand_describe_op(request->op)->params[i].name,
                            dlrand_real_text(given).text, dlrand_dtype_text(dtype).text);
  }
  if (request->op != DLRAND_OP_UNIFORM || scalars < 2 ||
      isfinite(dlrand_round_param(values[1] - values[0], to)))
    return DLRAND_OK;
  return DLRAND_INVALID(error, "low is %s and high is %s; high - low must be finite as a %s",
                        dlrand_real_text(values[0]).text, dlrand_real_text(values[1]).text,
                        dlrand_dtype_text(dtype).text);
}

static inline dlrand_status dlrand_check_sorted(const dlrand_request *request, bool nx,
                                                dlrand_error *error) {
  const DLTensor *out = request->out, *x = request->params[0].value.tensor; // If it shuffles.
  const bool shuffles = request->op == DLRAND_OP_SHUFFLE;
  if (!shuffles && !dlrand_is_scalar(request->params))
    return dlrand_lacks(request, "tensor n", error);
  if (!nx && dlrand_row_param(request)) return dlrand_lacks(request, "choice with weights", error);
  DLRAND_TRY(dlrand_check_philox_params(request, error));
  uint64_t size =
      shuffles ? (uint64_t)x->shape[dlrand_shuffled_axis(request)] : request->params[0].value.u64;
  if (request->flags & DLRAND_INDEPENDENT) {
    if (!nx) return dlrand_lacks(request, "independent shuffle", error);
    if (request->index_origin ||
        memcmp(x->shape, out->shape, (size_t)out->ndim * sizeof *out->shape) != 0)
      return DLRAND_INVALID(error, "an independent shuffle takes all of x, so out must have its "
                                   "shape, and index_origin must be 0");
    size = dlrand_is_empty(out)
               ? 0
               : dlrand_product(out->shape + request->batch_rank, out->ndim - request->batch_rank);
  }
  return size > (uint64_t)1 << 31
             ? dlrand_lacks(request, "selection from more than 2^31 items", error)
             : DLRAND_OK;
}

static inline dlrand_status dlrand_check_threefry_integers(const dlrand_request *request, bool nx,
                                                           dlrand_error *error) {
  const dlrand_param *params = request->params;
  if (request->op == DLRAND_OP_FOLD_IN && !nx && dlrand_is_scalar(params) &&
      params->value.u64 >> 32)
    return DLRAND_INVALID(error, "data is %s; threefry folds in 0 to 2^32 - 1",
                          dlrand_integer_text(dlrand_scalar_integer(params)).text);
  if (request->op != DLRAND_OP_RANDINT || !nx || !dlrand_is_scalar(params) ||
      !dlrand_is_scalar(params + 1))
    return DLRAND_OK;
  const int width = request->out->dtype.bits;
  if ((params[1].value.u64 + (request->flags & DLRAND_INCLUSIVE_HIGH) - params[0].value.u64)
      << (64 - width))
    return DLRAND_OK;
  return DLRAND_INVALID(
      error, "low is %s and high is %s; for nx the number of values must not be 0 mod 2^%d",
      dlrand_integer_text(dlrand_scalar_integer(params)).text,
      dlrand_integer_text(dlrand_scalar_integer(params + 1)).text, width);
}

DLRAND_NOINLINE static dlrand_status dlrand_check_threefry_params(const dlrand_request *request,
                                                                  bool nx, dlrand_error *error) {
  const dlrand_op_info *op = dlrand_describe_op(request->op);
  if (op->types == DLRAND_FLOAT_TYPES) return dlrand_check_rounded_params(request, nx, error);
  if (op->family != DLRAND_FAMILY_ROW_OP) return dlrand_check_threefry_integers(request, nx, error);
  if (op->op != DLRAND_OP_CATEGORICAL) return dlrand_check_sorted(request, nx, error);
  if (dlrand_is_scalar(&request->params[1]) && dlrand_scalar_real(&request->params[1]) == 1)
    return dlrand_check_philox_params(request, error);
  return dlrand_lacks(request, "temperature but 1", error);
}

static inline dlrand_status dlrand_check_in_default_mode(const dlrand_request *request, bool nx,
                                                         dlrand_error *error) {
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = dlrand_check_threefry_params(request, nx, error);
  dlrand_leave_float_mode(mode);
  return status;
}

// These three are as dlrand_philox_validate.

static inline dlrand_status dlrand_threefry_validate(const dlrand_request *request, DLDevice device,
                                                     dlrand_error *error) {
  static const dlrand_key zero_key = DLRAND_THREEFRY_ZERO_KEY;
  DLRAND_TRY(dlrand_validate_in_set(request, &zero_key, DLRAND_THREEFRY_OPS, 0, device, error));
  return dlrand_check_in_default_mode(request, false, error);
}

static inline dlrand_status dlrand_nx_validate(const dlrand_request *request, DLDevice device,
                                               dlrand_error *error) {
  static const dlrand_key zero_key = DLRAND_NX_ZERO_KEY;
  DLRAND_TRY(dlrand_validate_in_set(request, &zero_key, DLRAND_NX_OPS, 0, device, error));
  DLRAND_TRY(dlrand_check_in_default_mode(request, true, error));
  const uint32_t op = request->op;
  const bool sorts = op == DLRAND_OP_PERMUTATION || op == DLRAND_OP_SHUFFLE ||
                     (op == DLRAND_OP_CHOICE && !request->params[2].value.u64);
  if (op == DLRAND_OP_KEY || op == DLRAND_OP_FOLD_IN || sorts ||
      dlrand_run_length(request) <= 1U << 30)
    return DLRAND_OK;
  return dlrand_lacks(request, "run of more than 2^30 values", error);
}

static inline dlrand_status dlrand_xla_validate(const dlrand_request *request, DLDevice device,
                                                dlrand_error *error) {
  static const dlrand_key zero_key = DLRAND_XLA_ZERO_KEY;
  return dlrand_validate_in_set(request, &zero_key, DLRAND_XLA_OPS, DLRAND_XLA_STATE_BYTES, device,
                                error);
}

#endif
