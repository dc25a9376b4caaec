// A fill that shows the float mode of every thread that works on it.
#ifndef DLRAND_CONFORMANCE_MODE_CASES_H
#define DLRAND_CONFORMANCE_MODE_CASES_H

#include "catalogue.h"

// A large fill of the generator's typical pair, called in `mode`. A uniform's values are inexact,
// and some are subnormal.
bool check_sensitive_fill(generator_id generator, const session *on, float_mode mode, failure *why);

#endif
