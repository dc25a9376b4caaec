// All that plugin loading needs from the operating system. A port replaces system.c.
#ifndef DLRAND_CORE_SYSTEM_H
#define DLRAND_CORE_SYSTEM_H

#include <dlrand/abi.h>

#include <stdbool.h>

enum { PATH_CAPACITY = 4096 };

#define PLUGIN_PREFIX "libdlrand_"
#define PLUGIN_SUFFIX ".so"

// NULL if it is unset, or if the process runs with privileges that its caller lacks.
const char *dlrand_trusted_variable(const char *name);

// The absolute folder that holds this library, or "" if that cannot be told.
const char *dlrand_library_folder(void);

bool dlrand_file_exists(const char *path);

// Visits a folder's entries in order of name. A folder that cannot be read has none.
void dlrand_list_folder(const char *folder, void (*visit)(void *user, const char *entry),
                        void *user);

// Loads a shared object for good, and finds its entry function.
dlrand_status dlrand_load_entry(const char *path, dlrand_entry_fn *entry, dlrand_error *error);

#endif
