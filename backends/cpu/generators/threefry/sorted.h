// The sorted orders of threefry and nx.
#pragma once

#include "samplers/rows/rank.h"

#define sorted_sampler ISA_SYMBOL(sorted_sampler)

// For permutation, shuffle, and choice with neither weights nor replacement.
row_sampler sorted_sampler(const row_plan *plan, bool nx);
