// The sorted orders of threefry and nx.
#ifndef DLRAND_CPU_GENERATORS_THREEFRY_SORTED_H
#define DLRAND_CPU_GENERATORS_THREEFRY_SORTED_H

#include "samplers/rows/rank.h"

#define sorted_sampler ISA_SYMBOL(sorted_sampler)

// For permutation, shuffle, and choice with neither weights nor replacement.
row_sampler sorted_sampler(const row_plan *plan, bool nx);

#endif
