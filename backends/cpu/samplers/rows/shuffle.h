// shuffle's copying.
#ifndef DLRAND_CPU_SAMPLERS_ROWS_SHUFFLE_H
#define DLRAND_CPU_SAMPLERS_ROWS_SHUFFLE_H

#include "engine/batch.h"

// Copies each sample's slab from the place on the axis that `indices` gives.
void copy_shuffled(const struct batch *batch);

#endif
