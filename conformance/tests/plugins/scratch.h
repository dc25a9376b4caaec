// The test plugin's scratch. It asks for some, and writes all over it.
#pragma once

#include <dlrand/abi.h>

uint64_t scratch_needed(const dlrand_request *request);

// The output is filled, and the request's tensors are in host memory.
void use_scratch(const dlrand_request *request);
