// Tensor parameters made of an op's parameter sets, good and bad.
#ifndef DLRAND_CONFORMANCE_PARAMS_H
#define DLRAND_CONFORMANCE_PARAMS_H

#include "catalogue.h"

// Gives a tensor parameter's elements or rows the sets' values in turn.
void store_edges(trial *attempt, int which, const param_list *list);

// Tries them in every combination of tensor dtypes, with the op's flags and without.
bool check_tensor_dtypes(pair subject, float_mode mode, const session *on, failure *why);

// Whether it has a tensor parameter that is broadcast to the samples.
pair_filter broadcasts;

#endif
