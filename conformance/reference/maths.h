// Float arithmetic, log and cos_sin as docs/streams.md defines them. `a` is the arithmetic type,
// float32 or float64, and every operand is a value of it. The thread must be in the default float
// mode.
#ifndef DLRAND_REFERENCE_MATHS_H
#define DLRAND_REFERENCE_MATHS_H

#include "types.h"

double ref_add(ref_type a, double x, double y);
double ref_subtract(ref_type a, double x, double y);
double ref_multiply(ref_type a, double x, double y);
double ref_sqrt(ref_type a, double x);
double ref_fma(ref_type a, double x, double y, double z);

double ref_log(ref_type a, double u);

typedef struct ref_point {
  double cosine, sine;
} ref_point;

// t counts 2^-24 of a turn in float32, and 2^-53 in float64.
ref_point ref_cos_sin(ref_type a, uint64_t t);

#endif
