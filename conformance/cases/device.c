// device: the plugin table's own slots.
#include "catalogue.h"

// No machine has a device at this index.
static const uint32_t absent_index = 0x7fffffff;

static bool run_load(const test_case *self, const session *on, failure *why) {
  (void)self;
  return on->kept_mode || failed(why, "loading or opening changed the caller's float mode");
}

static bool check_open_refused(const session *on, dlrand_open_args args, dlrand_status expected,
                               failure *why) {
  dlrand_device *device = NULL;
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_status status = on->backend->plugin->open(&args, &device, &error);
  if (status == DLRAND_OK) on->backend->plugin->close(device);
  return check_refused("open", status, expected, &error, why);
}

static bool run_absent(const test_case *self, const session *on, failure *why) {
  (void)self;
  dlrand_device_info info = {.size = sizeof info};
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_status status = on->backend->plugin->describe_device(absent_index, &info, &error);
  const dlrand_open_args args = {.size = sizeof args, .device_index = absent_index};
  return check_refused("describe_device", status, DLRAND_NO_DEVICE, &error, why) &&
         check_open_refused(on, args, DLRAND_NO_DEVICE, why);
}

static bool run_short_arguments(const test_case *self, const session *on, failure *why) {
  (void)self;
  return check_open_refused(on, (dlrand_open_args){.size = DLRAND_OPEN_ARGS_MIN_SIZE - 8},
                            DLRAND_INVALID_ARGUMENT, why);
}

static bool run_unknown_extensions(const test_case *self, const session *on, failure *why) {
  (void)self;
  const dlrand_plugin *plugin = on->backend->plugin;
  if (plugin->find_extension("invalid.nothing", 1))
    return failed(why, "it offers an extension that does not exist");
  return !plugin->find_extension(DLRAND_MEMORY_EXTENSION, UINT32_MAX) ||
         failed(why, "it offers a revision of " DLRAND_MEMORY_EXTENSION " that does not exist");
}

// Closing one handle leaves another working.
static bool run_second_handle(const test_case *self, const session *on, failure *why) {
  session second;
  if (!session_open(&second, on->backend_name, NULL, MODE_DEFAULT, why)) return false;
  const bool passed = check_run(self->subject, NULL, 37, &second, why);
  session_close(&second);
  return passed && check_run(self->subject, NULL, 37, on, why);
}

void add_device_cases(catalogue *self) {
  ADD_CASE(self, "load", .run = run_load);
  ADD_CASE(self, "absent-index", .run = run_absent);
  ADD_CASE(self, "short-arguments", .run = run_short_arguments);
  ADD_CASE(self, "unknown-extensions", .run = run_unknown_extensions);
  ADD_CASE(self, "second-handle", .run = run_second_handle,
           .subject = usual_pair(PHILOX, DLRAND_OP_BITS));
}
