// The plugin's table, for every backend. Its build defines GENERATOR_COUNT.
#include "backend.h"

#include <dlrand/mt19937.h>
#include <dlrand/philox.h>
#include <dlrand/threefry.h>

// Scalars are converted on the host, and some drivers compile, or even run kernels, in the calling
// thread's float mode.
static dlrand_status serve_in_default_mode(dlrand_device *device, generator_id id,
                                           const dlrand_request *request, uint64_t *scratch_bytes,
                                           dlrand_error *error) {
  if (!device) return DLRAND_INVALID(error, "device is NULL");
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = serve(device, id, request, scratch_bytes, error);
  dlrand_leave_float_mode(mode);
  return status;
}

static dlrand_status prepare(dlrand_device *device, generator_id id, const dlrand_request *request,
                             uint64_t *scratch_bytes, dlrand_error *error) {
  if (!scratch_bytes)
    return DLRAND_INVALID(error, "scratch_bytes is NULL; it is where the result goes");
  uint64_t needed = 0;
  DLRAND_TRY(serve_in_default_mode(device, id, request, &needed, error));
  *scratch_bytes = needed;
  return DLRAND_OK;
}

#define DEFINE_GENERATOR(id, state_bytes)                                                          \
  static dlrand_support supports_##id(dlrand_device *device, uint32_t op, DLDataType dtype) {      \
    return device && generator_has(id, op, dtype) ? supports(device, id, op, dtype)                \
                                                  : DLRAND_SUPPORT_NO;                             \
  }                                                                                                \
  static dlrand_status prepare_##id(dlrand_device *device, const dlrand_request *request,          \
                                    uint64_t *scratch_bytes, dlrand_error *error) {                \
    return prepare(device, id, request, scratch_bytes, error);                                     \
  }                                                                                                \
  static dlrand_status generate_##id(dlrand_device *device, const dlrand_request *request,         \
                                     dlrand_error *error) {                                        \
    return serve_in_default_mode(device, id, request, NULL, error);                                \
  }                                                                                                \
  static const dlrand_generator id##_VTABLE = {sizeof(dlrand_generator),                           \
                                               state_bytes,                                        \
                                               DLRAND_##id##_ZERO_KEY,                             \
                                               supports_##id,                                      \
                                               prepare_##id,                                       \
                                               generate_##id};

DEFINE_GENERATOR(PHILOX, 0)
DEFINE_GENERATOR(THREEFRY, 0)
DEFINE_GENERATOR(NX, 0)
DEFINE_GENERATOR(XLA, DLRAND_XLA_STATE_BYTES)
DEFINE_GENERATOR(MT19937, DLRAND_MT19937_STATE_BYTES)

// The list ends after the backend's own.
#define OFFERED(id) ((id) < GENERATOR_COUNT ? &id##_VTABLE : NULL)

static dlrand_status open_checked(const dlrand_open_args *args, dlrand_device **device,
                                  dlrand_error *error) {
  DLRAND_TRY(dlrand_validate_open(args, error));
  if (!device) return DLRAND_INVALID(error, "device is NULL; it is where the result goes");
  return open_device(args, args->host ? *args->host : (dlrand_host){0}, device, error);
}

static const void *find_extension(const char *name, uint32_t revision) {
#ifdef OFFERS_CAPTURE
  if (dlrand_is_capture_extension(name, revision)) return &STREAM_CAPTURE;
#endif
#ifdef OFFERS_THREADS
  if (dlrand_is_parallel_extension(name, revision)) return &LENT_THREADS;
#endif
  return dlrand_is_memory_extension(name, revision) ? DEVICE_MEMORY : NULL;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  static const dlrand_generator *const generators[] = {
      OFFERED(PHILOX), OFFERED(THREEFRY), OFFERED(NX), OFFERED(XLA), OFFERED(MT19937), NULL};
  static const dlrand_plugin plugin = {sizeof plugin,  DLRAND_ABI_REVISION, BACKEND_NAME,
                                       DLRAND_VERSION, generators,          describe_device,
                                       open_checked,   close_device,        find_extension};
  return &plugin;
}
