#ifndef DLRAND_BENCH_SHAPES_H
#define DLRAND_BENCH_SHAPES_H

#include "workloads.h"

// Prints the speed of awkward shapes beside a dense vector's. `memory` is on the host, with room
// for 2 * BENCH_ELEMENTS floats.
void time_shapes(dlrand_context *context, const buffer *memory);

#endif
