// shuffle's copying.
#ifndef DLRAND_CPU_SAMPLERS_ROWS_SHUFFLE_H
#define DLRAND_CPU_SAMPLERS_ROWS_SHUFFLE_H

#include "engine/batch.h"

// The descriptor of a shuffle whose order is that of `permutation`.
row_sampler shuffle_sampler(const row_plan *plan, row_sampler permutation);

#endif
