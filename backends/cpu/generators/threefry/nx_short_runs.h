// The fast requests of nx. generators/generator.h gives the contract.
#pragma once

#include "engine/plan.h"
#include "simd/simd.h"

bool ISA_SYMBOL(fill_short_nx_run)(const dlrand_request *request, const contiguous_run *run);
