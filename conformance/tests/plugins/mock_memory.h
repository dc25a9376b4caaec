// Device memory for the mock device. Its handles are no addresses: using one as a pointer faults.
#pragma once

#include <dlrand/memory.h>

extern const dlrand_memory mock_memory;

// The tensor as the device's own kernels see it.
DLTensor mock_resolve(const DLTensor *tensor);
