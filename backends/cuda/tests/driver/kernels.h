// The plugin's kernels, compiled for the host.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// -1 if there is none.
int find_host_kernel(const char *name);

// A copy of the arguments that cuLaunchKernel was given, to be freed.
void *copy_arguments(void **arguments);

void run_host_kernel(int kernel, unsigned blocks, unsigned threads, const void *copied_arguments);

#ifdef __cplusplus
}
#endif
