// "Counts" in docs/spec/scalars.md.
#pragma once

#include "draws.h"

// Whether it is a good n for `binomial`.
bool ref_is_trial_count(ref_type t, ref_integer n);

// The parameters are good, and the draws' A is float64. They are left at the attempt taken.
double ref_draw_binomial(ref_draws *from, double n, double p);
