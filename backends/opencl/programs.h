// Building kernels on first use, and enqueuing them.
#ifndef DLRAND_OPENCL_PROGRAMS_H
#define DLRAND_OPENCL_PROGRAMS_H

#include "device.h"

// What to plan a launch with.
int vector_blocks(const dlrand_device *device);

// Does nothing if it is built already. A failure's message has the compiler's log.
dlrand_status build_kernel(dlrand_device *device, int kernel, dlrand_error *error);

// The plan's kernel is built, and its buffers are the context's.
dlrand_status enqueue_plan(dlrand_device *device, cl_command_queue queue, launch_plan *plan,
                           dlrand_error *error);

#endif
