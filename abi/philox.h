// The philox generator's keys, and the validator with its parameter rules.
#ifndef DLRAND_PHILOX_H
#define DLRAND_PHILOX_H

#include "float_mode.h"
#include "validate.h"
#include "values.h"

#include <stdlib.h>

// clang-format off
#define DLRAND_PHILOX_ZERO_KEY {"philox", 64, 2, {{0}}}
// clang-format on

static inline dlrand_key dlrand_philox_key(uint64_t seed) {
  dlrand_key key = DLRAND_PHILOX_ZERO_KEY;
  key.words.u64[0] = seed;
  return key;
}

static inline bool dlrand_is_scalar(const dlrand_param *param) {
  return param->kind != DLRAND_PARAM_TENSOR;
}

// Whether the value is finite once rounded to a float dtype.
static inline bool dlrand_real_fits(double value, DLDataType dtype) {
  if (dtype.bits == 64) return dlrand_fits64(value);
  return dlrand_fits32((float)value, dlrand_format_of(dtype));
}

static inline double dlrand_round_real(double value, DLDataType dtype) {
  return dtype.bits == 64 ? value : dlrand_round((float)value, dlrand_format_of(dtype));
}

// The fewest of 15 or 17 digits that identify the value.
static inline dlrand_text dlrand_real_text(double value) {
  dlrand_text result;
  (void)snprintf(result.text, sizeof result.text, "%.15g", value);
  if (strtod(result.text, NULL) != value)
    (void)snprintf(result.text, sizeof result.text, "%.17g", value);
  return result;
}

static inline dlrand_status dlrand_check_finite(const dlrand_request *request,
                                                dlrand_error *error) {
  const DLDataType dtype = request->out->dtype;
  for (uint32_t i = 0; i < request->param_count; i++) {
    if (!dlrand_is_scalar(&request->params[i])) continue;
    const double value = dlrand_real_value(&request->params[i], NULL);
    if (!dlrand_real_fits(value, dtype))
      return DLRAND_INVALID(error, "%s is %s; it must be finite as a %s",
                            dlrand_describe_op(request->op)->params[i].name,
                            dlrand_real_text(value).text, dlrand_dtype_text(dtype).text);
  }
  return DLRAND_OK;
}

static inline dlrand_status dlrand_check_uniform(const dlrand_request *request,
                                                 dlrand_error *error) {
  DLRAND_TRY(dlrand_check_finite(request, error));
  const dlrand_param *params = request->params;
  if (!dlrand_is_scalar(&params[0]) || !dlrand_is_scalar(&params[1])) return DLRAND_OK;
  const double low = dlrand_real_value(&params[0], NULL);
  const double high = dlrand_real_value(&params[1], NULL);
  if (low > high)
    return DLRAND_INVALID(error, "low is %s and high is %s; low must not exceed high",
                          dlrand_real_text(low).text, dlrand_real_text(high).text);
  const DLDataType dtype = request->out->dtype;
  if (!dlrand_real_fits(dlrand_round_real(high, dtype) - dlrand_round_real(low, dtype), dtype))
    return DLRAND_INVALID(error, "low is %s and high is %s; high - low must be finite as a %s",
                          dlrand_real_text(low).text, dlrand_real_text(high).text,
                          dlrand_dtype_text(dtype).text);
  return DLRAND_OK;
}

static inline dlrand_status dlrand_check_normal(const dlrand_request *request,
                                                dlrand_error *error) {
  DLRAND_TRY(dlrand_check_finite(request, error));
  if (!dlrand_is_scalar(&request->params[1])) return DLRAND_OK;
  const double std = dlrand_real_value(&request->params[1], NULL);
  if (std >= 0) return DLRAND_OK;
  return DLRAND_INVALID(error, "std is %s; it cannot be negative", dlrand_real_text(std).text);
}

static inline dlrand_status dlrand_check_bernoulli(const dlrand_request *request,
                                                   dlrand_error *error) {
  if (!dlrand_is_scalar(&request->params[0])) return DLRAND_OK;
  const double p = dlrand_real_value(&request->params[0], NULL);
  if (p >= 0 && p <= 1) return DLRAND_OK;
  return DLRAND_INVALID(error, "p is %s; it must be from 0 to 1", dlrand_real_text(p).text);
}

static inline dlrand_status dlrand_check_randint(const dlrand_request *request,
                                                 dlrand_error *error) {
  const DLDataType dtype = request->out->dtype;
  const bool is_signed = dtype.code == kDLInt, inclusive = request->flags & DLRAND_INCLUSIVE_HIGH;
  const dlrand_integer least = dlrand_least_integer(dtype.bits, is_signed);
  const dlrand_integer most = dlrand_most_integer(dtype.bits, is_signed);
  dlrand_integer low = least;
  if (dlrand_is_scalar(&request->params[0])) {
    low = dlrand_integer_value(&request->params[0], NULL);
    if (dlrand_integer_less(low, least) || dlrand_integer_less(most, low))
      return DLRAND_INVALID(error, "low is %s; a %s goes from %s to %s",
                            dlrand_integer_text(low).text, dlrand_dtype_text(dtype).text,
                            dlrand_integer_text(least).text, dlrand_integer_text(most).text);
  }
  if (!dlrand_is_scalar(&request->params[1])) return DLRAND_OK;
  const dlrand_integer high = dlrand_integer_value(&request->params[1], NULL);
  if (dlrand_range_is_empty(low, high, inclusive))
    return DLRAND_INVALID(error, "high is %s; it must be %s low, which is %s%s",
                          dlrand_integer_text(high).text, inclusive ? "at least" : "above",
                          dlrand_is_scalar(&request->params[0]) ? "" : "at least ",
                          dlrand_integer_text(low).text);
  if (dlrand_integer_less(most, dlrand_range_last(high, inclusive)))
    return DLRAND_INVALID(error, "high is %s (%s), but the largest %s is %s",
                          dlrand_integer_text(high).text, inclusive ? "inclusive" : "exclusive",
                          dlrand_dtype_text(dtype).text, dlrand_integer_text(most).text);
  return DLRAND_OK;
}

DLRAND_NOINLINE static dlrand_status dlrand_check_philox_params(const dlrand_request *request,
                                                                dlrand_error *error) {
  switch (request->op) {
    case DLRAND_OP_UNIFORM: return dlrand_check_uniform(request, error);
    case DLRAND_OP_NORMAL: return dlrand_check_normal(request, error);
    case DLRAND_OP_RANDINT: return dlrand_check_randint(request, error);
    case DLRAND_OP_BERNOULLI: return dlrand_check_bernoulli(request, error);
    default: return DLRAND_OK;
  }
}

// All that a philox plugin must check, but for whether it supports the op and dtype. The answer
// does not depend on the caller's float mode.
static inline dlrand_status dlrand_philox_validate(const dlrand_request *request, DLDevice device,
                                                   dlrand_error *error) {
  static const dlrand_key zero_key = DLRAND_PHILOX_ZERO_KEY;
  DLRAND_TRY(dlrand_validate(request, &zero_key, device, error));
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = dlrand_check_philox_params(request, error);
  dlrand_leave_float_mode(mode);
  return status;
}

#endif
