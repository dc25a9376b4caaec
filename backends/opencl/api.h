// The OpenCL API, and its errors as ours.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlrand/error.h>

// DLRAND_OK for CL_SUCCESS. `call` is the function that gave the code.
dlrand_status check_cl(cl_int code, const char *call, dlrand_error *error);

#define CL_TRY(function, ...) DLRAND_TRY(check_cl(function(__VA_ARGS__), #function, error))

// Refuses a forked child of a process that used OpenCL.
dlrand_status claim_opencl(dlrand_error *error);
