// What is asked of an op that its plugin calls inexact, on the way to an ftz profile.
#ifndef DLRAND_CONFORMANCE_FLUSHING_H
#define DLRAND_CONFORMANCE_FLUSHING_H

#include "trial.h"

// Puts the expected values back into those samples of `actual` that involve a float32 subnormal,
// so that only the others can differ. Both have the layout of the output's memory.
void excuse_subnormals(const trial *attempt, unsigned char *expected, unsigned char *actual);

#endif
