// Reading parameters and keys from host memory, at any alignment. Conversions between floats
// need the default float mode.
#ifndef DLRAND_VALUES_H
#define DLRAND_VALUES_H

#include "kernel/narrow.h"
#include "kernel/randint.h"
#include "tensor.h"

#include <string.h>

static inline uint64_t dlrand_load_unsigned(const void *address, int bits) {
  uint8_t u8 = 0;
  uint16_t u16 = 0;
  uint32_t u32 = 0;
  uint64_t u64 = 0;
  switch (bits) {
    case 8: memcpy(&u8, address, sizeof u8); return u8;
    case 16: memcpy(&u16, address, sizeof u16); return u16;
    case 32: memcpy(&u32, address, sizeof u32); return u32;
    default: memcpy(&u64, address, sizeof u64); return u64;
  }
}

static inline dlrand_integer dlrand_load_integer(const void *address, DLDataType dtype) {
  return dlrand_decode_integer(dlrand_load_unsigned(address, dtype.bits), dtype.bits,
                               dtype.code == kDLInt);
}

static inline dlrand_text dlrand_integer_text(dlrand_integer value) {
  dlrand_text result;
  (void)snprintf(result.text, sizeof result.text, "%s%" PRIu64, value.negative ? "-" : "",
                 value.negative ? 0 - value.bits : value.bits);
  return result;
}

// The format of a float dtype other than float64.
static inline dlrand_format dlrand_format_of(DLDataType dtype) {
  if (dtype.code == kDLBfloat) return DLRAND_FORMAT_BF16;
  return dtype.bits == 16 ? DLRAND_FORMAT_F16 : DLRAND_FORMAT_F32;
}

static inline double dlrand_load_real(const void *address, DLDataType dtype) {
  const uint64_t bits = dlrand_load_unsigned(address, dtype.bits);
  if (dtype.bits == 64) return dlrand_as_f64(bits);
  return dlrand_widen((uint32_t)bits, dlrand_format_of(dtype));
}

// The value of an integer parameter. `element` is the address to read if it is a tensor.
static inline dlrand_integer dlrand_integer_value(const dlrand_param *param, const void *element) {
  if (param->kind == DLRAND_PARAM_TENSOR)
    return dlrand_load_integer(element, param->value.tensor->dtype);
  return dlrand_decode_integer(param->value.u64, 64, param->kind == DLRAND_PARAM_INT64);
}

// Likewise of a real parameter.
static inline double dlrand_real_value(const dlrand_param *param, const void *element) {
  switch (param->kind) {
    case DLRAND_PARAM_TENSOR: return dlrand_load_real(element, param->value.tensor->dtype);
    case DLRAND_PARAM_INT64: return (double)param->value.i64;
    case DLRAND_PARAM_UINT64: return (double)param->value.u64;
    default: return param->value.f64;
  }
}

// 64-bit word `word` of the key at `address` in a tensor of keys, whose words have `bits` bits and
// lie `step` bytes apart.
static inline uint64_t dlrand_load_key_word(const char *address, int bits, int64_t step, int word) {
  if (bits == 64) return dlrand_load_unsigned(address + step * word, 64);
  return dlrand_load_unsigned(address + step * 2 * word, 32) |
         dlrand_load_unsigned(address + step * (2 * word + 1), 32) << 32;
}

#endif
