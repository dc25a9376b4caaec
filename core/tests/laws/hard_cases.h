// Parameters that press each op against the ends of its support, by each of its methods.
#pragma once

#include "sampler.h"

// These call `check` for each case in each dtype that can take it.
void for_each_hard_real(void (*check)(sampler s));
void for_each_hard_integer(void (*check)(sampler s));

// The values are in the support of the sampler's law, and so are finite.
void assert_in_support(sampler s, const double *values, size_t count);
