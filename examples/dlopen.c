// A host with no libdlrand: the ABI header, dlopen, and the path of a CPU plugin.
#include <dlrand/abi.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const dlrand_plugin *load(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL); // Never closed: it may own threads.
  void *symbol = library ? dlsym(library, DLRAND_ENTRY_SYMBOL) : NULL;
  if (!symbol) {
    fprintf(stderr, "%s\n", dlerror());
    return NULL;
  }
  dlrand_entry_fn entry = NULL;
  memcpy(&entry, &symbol, sizeof entry);
  const dlrand_plugin *plugin = entry(DLRAND_ABI_REVISION);
  if (plugin && plugin->size >= DLRAND_PLUGIN_MIN_SIZE) return plugin;
  fprintf(stderr, "%s does not serve ABI revision %d\n", path, DLRAND_ABI_REVISION);
  return NULL;
}

static const dlrand_generator *find_philox(const dlrand_plugin *plugin) {
  for (const dlrand_generator *const *each = plugin->generators; *each; each++)
    if (strcmp((*each)->zero_key.generator, "philox") == 0) return *each;
  fprintf(stderr, "the %s plugin has no philox\n", plugin->name);
  return NULL;
}

// Elements 1 to 3 of uniform(0, 1) from key(42), without computing element 0.
static dlrand_status draw(const dlrand_generator *philox, dlrand_device *device,
                          dlrand_error *error) {
  float x[3];
  const DLTensor out = {x, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, (int64_t[]){3}, (int64_t[]){1}, 0};
  const dlrand_param bounds[] = {{DLRAND_PARAM_DOUBLE, 0, {.f64 = 0}},
                                 {DLRAND_PARAM_DOUBLE, 0, {.f64 = 1}}};
  const dlrand_request request = {.size = sizeof request,
                                  .op = DLRAND_OP_UNIFORM,
                                  .key = {"philox", 64, 2, {.u64 = {42, 0}}},
                                  .out = &out,
                                  .param_count = 2,
                                  .params = bounds,
                                  .index_origin = 1};
  const dlrand_status status = philox->generate(device, &request, error);
  if (status == DLRAND_OK) printf("%f %f %f\n", x[0], x[1], x[2]);
  return status;
}

int main(int count, char **words) {
  if (count != 2) {
    fprintf(stderr, "usage: %s path/to/libdlrand_cpu.so\n", words[0]);
    return 2;
  }
  const dlrand_plugin *plugin = load(words[1]);
  const dlrand_generator *philox = plugin ? find_philox(plugin) : NULL;
  if (!philox) return 1;
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_device *device = NULL;
  const dlrand_open_args args = {.size = sizeof args};
  dlrand_status status = plugin->open(&args, &device, &error);
  if (status == DLRAND_OK) {
    status = draw(philox, device, &error);
    plugin->close(device);
  }
  if (status != DLRAND_OK) fprintf(stderr, "%s\n", error.message);
  return status != DLRAND_OK;
}
