// "Maths in float32" and "Maths in float64" of `threefry`, in docs/spec/threefry.md.
#pragma once

#include "types.h"

// `a` is the arithmetic type.
double ref_jax_log(ref_type a, double v);
double ref_jax_log1p(ref_type a, double x);
double ref_jax_erfinv(ref_type a, double u);
