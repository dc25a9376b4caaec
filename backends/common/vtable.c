// The plugin's tables, for every backend.
#include "backend.h"

#ifdef OFFERS_MEASURING
#include "abi/private/measuring.h"
#endif

#include <dlrand/host.h>

dlrand_status validate_request(dlrand_generator_id id, const dlrand_request *request,
                               DLDevice device, dlrand_error *error) {
  return dlrand_describe_generator(id)->validate(request, device, error);
}

// Scalars are converted on the host, and some drivers compile, or even run kernels, in the calling
// thread's float mode.
static dlrand_status serve_in_default_mode(dlrand_device *device, dlrand_generator_id id,
                                           const dlrand_request *request, uint64_t *scratch_bytes,
                                           dlrand_error *error) {
  if (!device) return DLRAND_INVALID(error, "device is NULL");
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = serve(device, id, request, scratch_bytes, error);
  dlrand_leave_float_mode(mode);
  return status;
}

static dlrand_status prepare(dlrand_device *device, dlrand_generator_id id,
                             const dlrand_request *request, uint64_t *scratch_bytes,
                             dlrand_error *error) {
  if (!scratch_bytes)
    return DLRAND_INVALID(error, "scratch_bytes is NULL; it is where the result goes");
  uint64_t needed = 0;
  DLRAND_TRY(serve_in_default_mode(device, id, request, &needed, error));
  *scratch_bytes = needed;
  return DLRAND_OK;
}

#define DEFINE_GENERATOR(ID, name)                                                                 \
  static dlrand_support supports_##name(dlrand_device *device, uint32_t op, DLDataType dtype) {    \
    if (!device || !dlrand_generator_has(DLRAND_##ID, op, dtype)) return DLRAND_SUPPORT_NO;        \
    return supports(device, DLRAND_##ID, op, dtype);                                               \
  }                                                                                                \
  static dlrand_status prepare_##name(dlrand_device *device, const dlrand_request *request,        \
                                      uint64_t *scratch_bytes, dlrand_error *error) {              \
    return prepare(device, DLRAND_##ID, request, scratch_bytes, error);                            \
  }                                                                                                \
  static dlrand_status generate_##name(dlrand_device *device, const dlrand_request *request,       \
                                       dlrand_error *error) {                                      \
    return serve_in_default_mode(device, DLRAND_##ID, request, NULL, error);                       \
  }
DLRAND_EACH_GENERATOR(DEFINE_GENERATOR)

#define LIST_VTABLE(ID, name)                                                                      \
  {sizeof(dlrand_generator), DLRAND_##ID##_STATE_BYTES,                                            \
   DLRAND_##ID##_ZERO_KEY,   supports_##name,                                                      \
   prepare_##name,           generate_##name},
const dlrand_generator VTABLES[] = {DLRAND_EACH_GENERATOR(LIST_VTABLE)};

// Starting a driver may change the float mode, so this and open_checked always put it back.
static dlrand_status describe_checked(uint32_t index, dlrand_device_info *info,
                                      dlrand_error *error) {
  DLRAND_TRY(dlrand_validate_info(info, error));
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = describe_device(index, info, error);
  dlrand_set_float_mode(mode);
  return status;
}

static void close_and_release(dlrand_device *device) {
  if (!device) return;
  close_device(device);
  dlrand_host_release((const dlrand_host *)device, device);
}

static dlrand_status open_checked(const dlrand_open_args *args, dlrand_device **device,
                                  dlrand_error *error) {
  DLRAND_TRY(dlrand_validate_open(args, error));
  if (!device) return DLRAND_INVALID(error, "device is NULL; it is where the result goes");
  const dlrand_host host = args->host ? *args->host : (dlrand_host){0};
  void *opened = NULL;
  DLRAND_TRY(dlrand_host_allocate(&host, DEVICE_BYTES, &opened, error));
  *(dlrand_host *)opened = host;
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  const dlrand_status status = open_device(args, opened, error);
  dlrand_set_float_mode(mode);
  if (status == DLRAND_OK)
    *device = opened;
  else
    close_and_release(opened);
  return status;
}

static const void *find_extension(const char *name, uint32_t revision) {
#ifdef OFFERS_CAPTURE
  if (dlrand_is_capture_extension(name, revision)) return &STREAM_CAPTURE;
#endif
#ifdef OFFERS_THREADS
  if (dlrand_is_parallel_extension(name, revision)) return &LENT_THREADS;
#endif
#ifdef OFFERS_MEASURING
  if (name && strcmp(name, DLRAND_MEASURING_EXTENSION) == 0 &&
      revision == DLRAND_MEASURING_REVISION)
    return &MEASURING;
#endif
  return dlrand_is_memory_extension(name, revision) ? DEVICE_MEMORY : NULL;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  static const dlrand_plugin plugin = {sizeof plugin,  DLRAND_ABI_REVISION, BACKEND_NAME,
                                       DLRAND_VERSION, GENERATORS,          describe_checked,
                                       open_checked,   close_and_release,   find_extension};
  return &plugin;
}
