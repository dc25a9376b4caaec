// Tensor parameters made of an op's parameter sets, good and bad.
#ifndef DLRAND_CONFORMANCE_PARAMS_H
#define DLRAND_CONFORMANCE_PARAMS_H

#include "catalogue.h"

// Tries them in every combination of tensor dtypes, with the op's flags and without.
bool check_tensor_dtypes(pair subject, float_mode mode, const session *on, failure *why);

#endif
