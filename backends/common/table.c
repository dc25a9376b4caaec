// The plugin's table, for every backend.
#include "backend.h"

#include <dlrand/philox.h>

// Scalars are converted on the host, and some drivers compile, or even run kernels, in the calling
// thread's float mode.
static dlrand_status serve_in_default_mode(dlrand_device *device, const dlrand_request *request,
                                           uint64_t *scratch_bytes, dlrand_error *error) {
  if (!device) return DLRAND_INVALID(error, "device is NULL");
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = serve(device, request, scratch_bytes, error);
  dlrand_leave_float_mode(mode);
  return status;
}

static dlrand_status prepare(dlrand_device *device, const dlrand_request *request,
                             uint64_t *scratch_bytes, dlrand_error *error) {
  if (!scratch_bytes)
    return DLRAND_INVALID(error, "scratch_bytes is NULL; it is where the result goes");
  uint64_t needed = 0;
  DLRAND_TRY(serve_in_default_mode(device, request, &needed, error));
  *scratch_bytes = needed;
  return DLRAND_OK;
}

static dlrand_status generate(dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  return serve_in_default_mode(device, request, NULL, error);
}

static dlrand_status open_checked(const dlrand_open_args *args, dlrand_device **device,
                                  dlrand_error *error) {
  DLRAND_TRY(dlrand_validate_open(args, error));
  if (!device) return DLRAND_INVALID(error, "device is NULL; it is where the result goes");
  return open_device(args, args->host ? *args->host : (dlrand_host){0}, device, error);
}

static const void *find_extension(const char *name, uint32_t revision) {
  return dlrand_is_memory_extension(name, revision) ? DEVICE_MEMORY : NULL;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  static const dlrand_generator philox = {sizeof philox, 0,       DLRAND_PHILOX_ZERO_KEY,
                                          supports,      prepare, generate};
  static const dlrand_generator *const generators[] = {&philox, NULL};
  static const dlrand_plugin plugin = {sizeof plugin,  DLRAND_ABI_REVISION, BACKEND_NAME,
                                       DLRAND_VERSION, generators,          describe_device,
                                       open_checked,   close_device,        find_extension};
  return &plugin;
}
