#include "api.h"

#include "device/host/process.h"

static const char *code_name(cl_int code) {
#define NAME(constant)                                                                             \
  case constant: return #constant
  switch (code) {
    NAME(CL_DEVICE_NOT_AVAILABLE);
    NAME(CL_COMPILER_NOT_AVAILABLE);
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAME(CL_OUT_OF_RESOURCES);
    NAME(CL_OUT_OF_HOST_MEMORY);
    NAME(CL_BUILD_PROGRAM_FAILURE);
    NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME(CL_INVALID_VALUE);
    NAME(CL_INVALID_CONTEXT);
    NAME(CL_INVALID_COMMAND_QUEUE);
    NAME(CL_INVALID_MEM_OBJECT);
    NAME(CL_INVALID_BUILD_OPTIONS);
    NAME(CL_INVALID_BUFFER_SIZE);
    default: return "an error";
  }
#undef NAME
}

static dlrand_status status_of(cl_int code) {
  switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE: return DLRAND_OUT_OF_MEMORY;
    case CL_DEVICE_NOT_AVAILABLE: return DLRAND_NO_DEVICE;
    case CL_INVALID_VALUE:
    case CL_INVALID_CONTEXT:
    case CL_INVALID_COMMAND_QUEUE:
    case CL_INVALID_MEM_OBJECT: return DLRAND_INVALID_ARGUMENT;
    default: return DLRAND_DEVICE_FAULT;
  }
}

dlrand_status check_cl(cl_int code, const char *call, dlrand_error *error) {
  if (code == CL_SUCCESS) return DLRAND_OK;
  const dlrand_status status = status_of(code);
  return DLRAND_FAIL(error, status, "%s%s gave %s (%d)",
                     status == DLRAND_OUT_OF_MEMORY ? "out of memory: " : "", call, code_name(code),
                     code);
}

dlrand_status claim_opencl(dlrand_error *error) {
  static driver_owner owner;
  return claim_driver(&owner, "OpenCL", error);
}
