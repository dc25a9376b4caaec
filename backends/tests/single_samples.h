// Serving a request one sample at a time, so that no layout, batch or index map is left to get
// wrong.
#ifndef DLRAND_BACKENDS_SINGLE_SAMPLES_H
#define DLRAND_BACKENDS_SINGLE_SAMPLES_H

#include <dlrand.h>

// The request is valid, and its tensors' data is on the host. An op that the kernel headers can
// draw by index is drawn so, and any other by the CPU backend.
void fill_by_samples(const dlrand_backend *cpu, const dlrand_request *request);

#endif
