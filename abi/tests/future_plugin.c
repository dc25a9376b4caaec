// The CPU plugin as a later revision might present it: with longer tables, and with a generator and
// an extension that nobody knows yet.
#include <dlrand/abi.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const dlrand_plugin *present;

// A host of today must never call a slot of tomorrow's.
typedef void (*later_slot)(void);

static const void *find_extension(const char *name, uint32_t revision) {
  static const later_slot table[] = {abort, abort};
  return strcmp(name, "org.example.later") == 0 ? table : present->find_extension(name, revision);
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  static struct {
    dlrand_generator known;
    later_slot later;
  } philox, unknown;
  static struct {
    dlrand_plugin known;
    later_slot later[3];
  } table = {.later = {abort, abort, abort}};
  static const dlrand_generator *const generators[] = {&unknown.known, &philox.known, NULL};
  if (present) return &table.known;

  void *symbol = dlsym(dlopen(CPU_PLUGIN, RTLD_NOW | RTLD_LOCAL), DLRAND_ENTRY_SYMBOL);
  dlrand_entry_fn entry = NULL;
  memcpy((void *)&entry, (void *)&symbol, sizeof entry);
  present = entry(host_revision);
  philox.known = *present->generators[0];
  philox.known.size = sizeof philox;
  philox.later = abort;
  unknown = philox;
  unknown.known.zero_key = (dlrand_key){"later", 64, 6, {{0}}};
  table.known = *present;
  table.known.size = sizeof table;
  table.known.revision += 5;
  table.known.generators = generators;
  table.known.find_extension = find_extension;
  return &table.known;
}
