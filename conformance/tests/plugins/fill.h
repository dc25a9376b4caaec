// The test plugin's values.
#ifndef DLRAND_TEST_PLUGIN_FILL_H
#define DLRAND_TEST_PLUGIN_FILL_H

#include <dlrand/abi.h>

// The request is valid, and its tensors are in host memory.
void fill(const dlrand_request *request);

#endif
