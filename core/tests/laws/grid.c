#include "grid.h"

#include <dlrand/values.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

// With the meanings of FLT_MANT_DIG, FLT_MIN_EXP and FLT_MAX_EXP.
typedef struct format {
  int digits, least_exponent, greatest_exponent;
} format;

static format format_of(dlrand_type type) {
  switch (type) {
    case DLRAND_FLOAT16: return (format){11, -13, 16};
    case DLRAND_BFLOAT16: return (format){8, FLT_MIN_EXP, FLT_MAX_EXP};
    case DLRAND_FLOAT32: return (format){FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP};
    default: return (format){DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP};
  }
}

int significant_bits(dlrand_type type) {
  return format_of(type).digits;
}

int64_t largest_ordinal(dlrand_type type) {
  const DLDataType dtype = dlrand_dtype(type);
  if (!is_float(type))
    return dtype.bits == 64 ? INT64_MAX : ((int64_t)1 << (dtype.bits - (dtype.code == kDLInt))) - 1;
  const format f = format_of(type);
  return ((int64_t)(f.greatest_exponent - f.least_exponent + 2) << (f.digits - 1)) - 1;
}

double value_at(dlrand_type type, int64_t ordinal) {
  if (!is_float(type)) return (double)ordinal;
  const format f = format_of(type);
  const int64_t field = llabs(ordinal) >> (f.digits - 1), binade = field ? field - 1 : 0;
  const double size = ldexp((double)(llabs(ordinal) - (binade << (f.digits - 1))),
                            f.least_exponent + (int)binade - f.digits);
  return ordinal < 0 ? -size : size;
}

int64_t ordinal_of(dlrand_type type, double x, double (*direction)(double)) {
  const format f = format_of(type);
  const int64_t largest = largest_ordinal(type);
  if (fabs(x) >= value_at(type, largest)) return x < 0 ? -largest : largest;
  const int exponent = x == 0 || ilogb(x) < f.least_exponent ? f.least_exponent : ilogb(x) + 1;
  const int64_t size = ((int64_t)(exponent - f.least_exponent) << (f.digits - 1)) +
                       (int64_t)fabs(direction(ldexp(x, f.digits - exponent)));
  return x < 0 ? -size : size;
}

double rounded(dlrand_type type, double x) {
  return isfinite(x) ? copysign(value_at(type, ordinal_of(type, x, nearbyint)), x) : x;
}

void load_values(dlrand_type type, const void *data, size_t count, double *values) {
#define LOAD(element)                                                                              \
  for (size_t i = 0; i < count; i++) values[i] = (double)((const element *)data)[i];               \
  break
  switch (type) {
    case DLRAND_INT8: LOAD(int8_t);
    case DLRAND_INT16: LOAD(int16_t);
    case DLRAND_INT32: LOAD(int32_t);
    case DLRAND_INT64: LOAD(int64_t);
    case DLRAND_BOOL:
    case DLRAND_UINT8: LOAD(uint8_t);
    case DLRAND_UINT16: LOAD(uint16_t);
    case DLRAND_UINT32: LOAD(uint32_t);
    case DLRAND_UINT64: LOAD(uint64_t);
    case DLRAND_FLOAT32: LOAD(float);
    case DLRAND_FLOAT64: LOAD(double);
    default: {
      const DLDataType dtype = dlrand_dtype(type);
      for (size_t i = 0; i < count; i++)
        values[i] = dlrand_load_real((const uint16_t *)data + i, dtype);
    }
  }
#undef LOAD
}

static uint16_t narrow_bits(dlrand_type type, double x) {
  if (isnan(x)) return 0x7fff;
  const int64_t size = ordinal_of(type, fabs(x), nearbyint) + (isinf(x) != 0);
  return (uint16_t)(signbit(x) ? size | 0x8000 : size);
}

void store_values(dlrand_type type, const double *values, size_t count, void *data) {
  for (size_t i = 0; i < count; i++) switch (type) {
      case DLRAND_FLOAT64: ((double *)data)[i] = values[i]; break;
      case DLRAND_FLOAT32: ((float *)data)[i] = (float)rounded(type, values[i]); break;
      default: ((uint16_t *)data)[i] = narrow_bits(type, values[i]);
    }
}
