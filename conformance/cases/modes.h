// A fill that shows the float mode of every thread that works on it.
#ifndef DLRAND_CONFORMANCE_MODE_CASES_H
#define DLRAND_CONFORMANCE_MODE_CASES_H

#include "catalogue.h"

// A large float32 uniform, called in `mode`. Its values are inexact, and some are subnormal.
bool check_sensitive_fill(const session *on, float_mode mode, failure *why);

#endif
