// Writing a new vector, for the tools that make them.
#pragma once

#include "vectors.h"

// Prints its line, with the reference's output. Tensor parameters are given as recipes.
void print_vector(const char *name, frozen_vector copy);
