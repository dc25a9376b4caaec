// A plugin whose `normal` is inexact, and whose every stream but the default is being captured.
// It fills dense outputs with bytes of 1.
#include <dlrand/capture.h>
#include <dlrand/philox.h>

static const DLDevice CPU = {kDLCPU, 0};

static dlrand_support supports(dlrand_device *device, uint32_t op, DLDataType dtype) {
  (void)device, (void)dtype;
  return op == DLRAND_OP_NORMAL ? DLRAND_SUPPORT_INEXACT : DLRAND_SUPPORT_EXACT;
}

static dlrand_status prepare(dlrand_device *device, const dlrand_request *request,
                             uint64_t *scratch_bytes, dlrand_error *error) {
  (void)device;
  *scratch_bytes = 0;
  return dlrand_philox_validate(request, CPU, error);
}

static dlrand_status generate(dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  (void)device;
  DLRAND_TRY(dlrand_philox_validate(request, CPU, error));
  const DLTensor *out = request->out;
  memset(dlrand_first_element(out), 1, dlrand_element_count(out) * out->dtype.bits / 8);
  return DLRAND_OK;
}

static dlrand_status describe_device(uint32_t index, dlrand_device_info *info,
                                     dlrand_error *error) {
  if (index) return DLRAND_FAIL(error, DLRAND_NO_DEVICE, "there is one device");
  info->device = CPU;
  return DLRAND_OK;
}

static dlrand_status open_device(const dlrand_open_args *args, dlrand_device **device,
                                 dlrand_error *error) {
  *device = NULL;
  return dlrand_validate_open(args, error);
}

static void close_device(dlrand_device *device) {
  (void)device;
}

static dlrand_status is_capturing(dlrand_device *device, void *stream, int32_t *capturing,
                                  dlrand_error *error) {
  (void)device, (void)error;
  *capturing = stream != NULL;
  return DLRAND_OK;
}

static const void *find_extension(const char *name, uint32_t revision) {
  static const dlrand_capture capture = {sizeof capture, 0, is_capturing};
  return dlrand_is_capture_extension(name, revision) ? &capture : NULL;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  static const dlrand_generator philox = {sizeof philox, 0,       DLRAND_PHILOX_ZERO_KEY,
                                          supports,      prepare, generate};
  static const dlrand_generator *const generators[] = {&philox, NULL};
  static const dlrand_plugin plugin = {sizeof plugin, DLRAND_ABI_REVISION, "doubtful",
                                       "1",           generators,          describe_device,
                                       open_device,   close_device,        find_extension};
  return &plugin;
}
