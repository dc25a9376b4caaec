// Included before each file of a mutant's build.
#pragma once

#include <dlrand/kernel/portable.h>

// Forced inlining would make each build several times as long.
#undef DLRAND_FN
#define DLRAND_FN static inline

// What mutants call in the place of the kernel's own operations. The build never contracts.
#define unfused_fma(a, b, c) ((a) * (b) + (c))
#define strictly_below(a, b) ((a) < (b))
