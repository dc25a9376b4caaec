// Making a request's parameters, and reading a real scalar back.
#ifndef DLRAND_PARAMS_H
#define DLRAND_PARAMS_H

#include <dlrand/abi.h>

static inline dlrand_param dlrand_int(int64_t value) {
  const dlrand_param param = {DLRAND_PARAM_INT64, 0, {value}};
  return param;
}

static inline dlrand_param dlrand_uint(uint64_t value) {
  const dlrand_param param = {DLRAND_PARAM_UINT64, 0, {(int64_t)value}};
  return param;
}

static inline dlrand_param dlrand_real(double value) {
  dlrand_param param = {DLRAND_PARAM_DOUBLE, 0, {0}};
  param.value.f64 = value;
  return param;
}

static inline dlrand_param dlrand_tensor(const DLTensor *tensor) {
  dlrand_param param = {DLRAND_PARAM_TENSOR, 0, {0}};
  param.value.tensor = tensor;
  return param;
}

static inline dlrand_param dlrand_string(const char *bytes, uint32_t length) {
  dlrand_param param = {DLRAND_PARAM_STRING, length, {0}};
  param.value.string = bytes;
  return param;
}

static inline dlrand_param dlrand_none(void) {
  const dlrand_param param = {DLRAND_PARAM_NONE, 0, {0}};
  return param;
}

// The value of a real parameter that is a scalar.
static inline double dlrand_scalar_real(const dlrand_param *param) {
  if (param->kind > DLRAND_PARAM_UINT64) return param->value.f64;
  return param->kind == DLRAND_PARAM_INT64 ? (double)param->value.i64 : (double)param->value.u64;
}

#endif
