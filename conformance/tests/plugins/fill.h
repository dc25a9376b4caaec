// The test plugin's values.
#pragma once

#include <dlrand/abi.h>

// The request is valid, and its tensors are in host memory.
void fill(const dlrand_request *request);
