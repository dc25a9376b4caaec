// A few ops of threefry, nx and xla, borrowed from the reference, for the variants that make a
// mistake in one of them. They check the ABI's rules, but not their parameters' values.
#pragma once

#include <dlrand/abi.h>

// NULL unless this build is such a variant.
const dlrand_generator *other_generator(void);
