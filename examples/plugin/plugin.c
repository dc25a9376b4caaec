// A complete plugin for the `base` profile: one element at a time, on the host.
// docs/backends/writing.md goes from here to a device.
#include <dlrand/kernel/elements.h>
#include <dlrand/philox.h>
#include <dlrand/walk.h>

// It has no state, so every handle can be the same one.
struct dlrand_device {
  DLDevice label;
};
static dlrand_device host = {{kDLCPU, 0}};

static dlrand_status check_index(uint32_t index, dlrand_error *error) {
  if (index == 0) return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_NO_DEVICE, "there is no device %" PRIu32 "; only 0", index);
}

static dlrand_status describe_device(uint32_t index, dlrand_device_info *info,
                                     dlrand_error *error) {
  DLRAND_TRY(dlrand_validate_info(info, error));
  DLRAND_TRY(check_index(index, error));
  info->flags = 0;
  info->device = host.label;
  snprintf(info->name, sizeof info->name, "A plain loop");
  return DLRAND_OK;
}

static dlrand_status open_device(const dlrand_open_args *args, dlrand_device **device,
                                 dlrand_error *error) {
  DLRAND_TRY(dlrand_validate_open(args, error));
  DLRAND_TRY(check_index(args->device_index, error));
  *device = &host;
  return DLRAND_OK;
}

static void close_device(dlrand_device *device) {
  (void)device;
}

static dlrand_support supports(dlrand_device *device, uint32_t op, DLDataType dtype) {
  (void)device;
  dlrand_type offered = DLRAND_FLOAT32;
  switch (op) {
    case DLRAND_OP_SPLIT:
    case DLRAND_OP_FOLD_IN: offered = DLRAND_UINT64; break;
    case DLRAND_OP_BITS: offered = DLRAND_UINT32; break;
    case DLRAND_OP_UNIFORM:
    case DLRAND_OP_NORMAL: break;
    default: return DLRAND_SUPPORT_NO;
  }
  return dlrand_type_of(dtype) == offered ? DLRAND_SUPPORT_EXACT : DLRAND_SUPPORT_NO;
}

static dlrand_status prepare(dlrand_device *device, const dlrand_request *request,
                             uint64_t *scratch_bytes, dlrand_error *error) {
  DLRAND_TRY(dlrand_philox_validate(request, device->label, error));
  if (supports(device, request->op, request->out->dtype) == DLRAND_SUPPORT_NO)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "this plugin has no %s to %s",
                       dlrand_describe_op(request->op)->name,
                       dlrand_dtype_text(request->out->dtype).text);
  *scratch_bytes = 0;
  return DLRAND_OK;
}

static uint32_t draw_value(const dlrand_request *request, dlrand_sample at) {
  if (request->op == DLRAND_OP_BITS) return dlrand_bits32_at(at.stream, at.index);
  const float first = (float)dlrand_real_value(&request->params[0], at.params[0]);
  const float second = (float)dlrand_real_value(&request->params[1], at.params[1]);
  if (request->op == DLRAND_OP_UNIFORM)
    return dlrand_bits32(
        dlrand_uniform32_at(at.stream, at.index, first, second, DLRAND_FORMAT_F32));
  return dlrand_bits32(dlrand_normal32_at(at.stream, at.index, first, second, DLRAND_FORMAT_F32));
}

static dlrand_block draw_key(const dlrand_request *request, dlrand_sample at) {
  if (request->op == DLRAND_OP_SPLIT) return dlrand_fold_integer(at.stream, at.index);
  return dlrand_fold_integer(at.stream, dlrand_integer_value(request->params, at.params[0]).bits);
}

// dlrand_find_sample takes care of strides, key batches, broadcasting and the index map.
DLRAND_NOINLINE static void fill(const dlrand_request *request) {
  const uint64_t count = dlrand_sample_count(request);
  for (uint64_t position = 0; position < count; position++) {
    const dlrand_sample at = dlrand_find_sample(request, position);
    if (dlrand_describe_op(request->op)->writes_keys)
      dlrand_store_key(request->out, at.out, draw_key(request, at));
    else
      dlrand_store_sample(request->out, at.out, draw_value(request, at));
  }
}

static dlrand_status generate(dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  uint64_t scratch_bytes = 0;
  DLRAND_TRY(prepare(device, request, &scratch_bytes, error));
  const dlrand_float_mode callers_mode = dlrand_enter_float_mode();
  fill(request);
  dlrand_leave_float_mode(callers_mode);
  return DLRAND_OK;
}

static const void *find_extension(const char *name, uint32_t revision) {
  (void)name;
  (void)revision;
  return NULL;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  static const dlrand_generator philox = {.size = sizeof philox,
                                          .zero_key = DLRAND_PHILOX_ZERO_KEY,
                                          .supports = supports,
                                          .prepare = prepare,
                                          .generate = generate};
  static const dlrand_generator *const generators[] = {&philox, NULL};
  static const dlrand_plugin plugin = {.size = sizeof plugin,
                                       .revision = DLRAND_ABI_REVISION,
                                       .name = "simple",
                                       .version = "1.0",
                                       .generators = generators,
                                       .describe_device = describe_device,
                                       .open = open_device,
                                       .close = close_device,
                                       .find_extension = find_extension};
  return &plugin;
}
