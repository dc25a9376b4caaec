// How much of a law lies beyond the range of a dtype, where its values would saturate.
#pragma once

#include <dlrand/abi.h>

// More than this is refused. It is about what a float32 sampler's own tails leave out.
#define DLRAND_MOST_OVERFLOW 0x1p-32

// For parameters that the specification allows. It is exact for the laws with a closed form, and
// otherwise an upper bound that is tight near DLRAND_MOST_OVERFLOW.
double dlrand_overflow_share(uint32_t op, const double *values, DLDataType dtype);
