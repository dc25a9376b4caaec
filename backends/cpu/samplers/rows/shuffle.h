// shuffle's copying.
#pragma once

#include "engine/batch.h"

// The descriptor of a shuffle whose order is that of `permutation`.
row_sampler shuffle_sampler(const row_plan *plan, row_sampler permutation);
