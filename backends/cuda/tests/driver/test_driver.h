// A stand-in for libcuda.so.1 that runs the real kernel source on the host. It has two devices, and
// the parts of the driver API that the plugin, its tests and the graph example use. Work runs at
// once, unless its stream is being captured. It says nothing about nvcc's output or real streams.
//
// A mistake that the real driver would not report, such as an unbalanced context, aborts.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>

// Tells the plugin to call its devices emulated.
extern const int dlrand_driver_is_emulated;

// Lets `skipped` calls that can fail succeed, then makes one fail. A negative count turns that off.
// Returns whether the failure before it happened.
int test_driver_fail(int skipped, CUresult result);

// Retained contexts, modules and allocations.
int test_driver_live_objects(void);

// How many contexts the calling thread has pushed.
int test_driver_context_depth(void);

// How many kernels have been launched or recorded.
long test_driver_launches(void);

// Changes how many threads the devices say they hold, and so the grids of plugins opened later.
void test_driver_set_processors(int count);
#pragma GCC visibility pop
