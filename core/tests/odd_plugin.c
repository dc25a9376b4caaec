// A plugin with no device, whose table is whatever ODD_PLUGIN names when it is loaded.
#include <dlrand/philox.h>

static dlrand_status describe_device(uint32_t index, dlrand_device_info *info,
                                     dlrand_error *error) {
  (void)index;
  (void)info;
  return DLRAND_FAIL(error, DLRAND_NO_DEVICE, "the odd driver is not installed");
}

static dlrand_status open_device(const dlrand_open_args *args, dlrand_device **device,
                                 dlrand_error *error) {
  (void)device;
  return describe_device(args->device_index, NULL, error);
}

static void close_device(dlrand_device *device) {
  (void)device;
}

static const void *find_extension(const char *name, uint32_t revision) {
  (void)name;
  (void)revision;
  return NULL;
}

static bool is(const char *oddity) {
  const char *chosen = getenv("ODD_PLUGIN");
  return chosen && strcmp(chosen, oddity) == 0;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  static const dlrand_generator hollow = {.size = sizeof hollow};
  static const dlrand_generator *const generators[] = {&hollow, NULL};
  static struct {
    dlrand_plugin known;
    uint64_t later;
  } table = {.later = 1};
  table.known = (dlrand_plugin){.size = is("newer") ? sizeof table : sizeof table.known,
                                .revision = host_revision + is("newer"),
                                .name = "odd",
                                .version = "1",
                                .generators = generators + !is("hollow generator"),
                                .describe_device = describe_device,
                                .open = open_device,
                                .close = is("missing slot") ? NULL : close_device,
                                .find_extension = find_extension};
  if (is("short")) table.known.size -= 8;
  return is("needs a newer host") ? NULL : &table.known;
}
