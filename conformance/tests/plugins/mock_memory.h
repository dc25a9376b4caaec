// Device memory for the mock device. Its handles are no addresses: using one as a pointer faults.
#ifndef DLRAND_TEST_PLUGIN_MOCK_MEMORY_H
#define DLRAND_TEST_PLUGIN_MOCK_MEMORY_H

#include <dlrand/memory.h>

extern const dlrand_memory mock_memory;

// The tensor as the device's own kernels see it.
DLTensor mock_resolve(const DLTensor *tensor);

#endif
