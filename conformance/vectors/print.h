// Writing a new vector, for the tools that make them.
#ifndef DLRAND_CONFORMANCE_VECTORS_PRINT_H
#define DLRAND_CONFORMANCE_VECTORS_PRINT_H

#include "vectors.h"

// Prints its line, with the reference's output. Tensor parameters are given as recipes.
void print_vector(const char *name, frozen_vector copy);

#endif
