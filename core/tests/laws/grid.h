// The values that a dtype holds, numbered in order. Zero has the ordinal 0, and an integer is its
// own ordinal. This shares no code with the library's rounding.
#pragma once

#include <dlrand/tensor.h>

static inline bool is_float(dlrand_type type) {
  return dlrand_type_in(type, DLRAND_FLOAT_TYPES);
}

// The specification's A, for a float dtype.
static inline dlrand_type arithmetic_type(dlrand_type type) {
  return type == DLRAND_FLOAT64 ? DLRAND_FLOAT64 : DLRAND_FLOAT32;
}

int significant_bits(dlrand_type type);

// Of the largest finite value. For uint64 it is that of int64.
int64_t largest_ordinal(dlrand_type type);

double value_at(dlrand_type type, int64_t ordinal);

// For a float dtype. `direction` is floor, ceil or nearbyint. It stops at the finite values' ends.
int64_t ordinal_of(dlrand_type type, double x, double (*direction)(double));

// To the nearest finite value of a float dtype. Infinities and NaN stay.
double rounded(dlrand_type type, double x);

// Between doubles and dense tensor data. Only floats can be stored, and they are rounded.
void load_values(dlrand_type type, const void *data, size_t count, double *values);
void store_values(dlrand_type type, const double *values, size_t count, void *data);
