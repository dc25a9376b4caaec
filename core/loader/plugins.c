// Finding plugin files, and checking the tables that they return.
#include "context.h"
#include "key_form.h"
#include "system/system.h"

#include <dlrand/error.h>

static const char *next_folder(const char *folder) {
  return folder + strlen(folder) + 1;
}

// Returns the first folder that has the plugin, and writes the file's path; or returns NULL.
static const char *locate(const dlrand_context *context, const char *name,
                          char path[PATH_CAPACITY]) {
  for (const char *folder = context->search_path; *folder; folder = next_folder(folder))
    if (snprintf(path, PATH_CAPACITY, "%s/" PLUGIN_PREFIX "%s" PLUGIN_SUFFIX, folder, name) <
            PATH_CAPACITY &&
        dlrand_file_exists(path))
      return folder;
  return NULL;
}

typedef struct folder_scan {
  const dlrand_context *context;
  const char *folder;
  void (*found)(void *user, const char *name, const char *path);
  void *user;
} folder_scan;

static void visit_entry(void *user, const char *entry) {
  const folder_scan *scan = user;
  const size_t length = strlen(entry);
  const size_t prefix = strlen(PLUGIN_PREFIX), suffix = strlen(PLUGIN_SUFFIX);
  if (length <= prefix + suffix || strncmp(entry, PLUGIN_PREFIX, prefix) != 0 ||
      strcmp(entry + length - suffix, PLUGIN_SUFFIX) != 0)
    return;
  char name[256], path[PATH_CAPACITY];
  (void)snprintf(name, sizeof name, "%.*s", (int)(length - prefix - suffix), entry + prefix);
  if (locate(scan->context, name, path) == scan->folder) scan->found(scan->user, name, path);
}

void dlrand_find_plugins(const dlrand_context *context,
                         void (*found)(void *user, const char *name, const char *path),
                         void *user) {
  if (!context || !found) return;
  for (const char *folder = context->search_path; *folder; folder = next_folder(folder))
    dlrand_list_folder(folder, visit_entry, &(folder_scan){context, folder, found, user});
}

// NULL if the table is usable.
static const char *table_problem(const dlrand_plugin *plugin) {
  if (!plugin) return "it needs a later ABI revision than this library's";
  if (plugin->size < DLRAND_PLUGIN_MIN_SIZE) return "its table is shorter than revision 1's";
  if (plugin->revision < 1) return "its table has revision 0";
  if (!plugin->name || !plugin->version || !plugin->generators || !plugin->describe_device ||
      !plugin->open || !plugin->close || !plugin->find_extension)
    return "its table has a NULL slot";
  for (const dlrand_generator *const *each = plugin->generators; *each; each++) {
    const dlrand_generator *generator = *each;
    if (generator->size < DLRAND_GENERATOR_MIN_SIZE)
      return "a generator's vtable is shorter than revision 1's";
    if (!generator->supports || !generator->prepare || !generator->generate)
      return "a generator's vtable has a NULL slot";
    if (dlrand_check_key_form(&generator->zero_key, NULL) != DLRAND_OK)
      return "a generator's zero_key is malformed";
  }
  return NULL;
}

static dlrand_status fail_not_found(const dlrand_context *context, const char *name,
                                    dlrand_error *error) {
  char folders[800] = "";
  size_t used = 0;
  for (const char *folder = context->search_path; *folder && used < sizeof folders;
       folder = next_folder(folder))
    used +=
        (size_t)snprintf(folders + used, sizeof folders - used, "%s%s", used ? ":" : "", folder);
  return DLRAND_FAIL(error, DLRAND_BAD_PLUGIN,
                     "there is no plugin named \"%.64s\": no " PLUGIN_PREFIX "%.64s" PLUGIN_SUFFIX
                     " in %s (a path needs a '/' in it)",
                     name, name, folders);
}

dlrand_status dlrand_load_plugin(const dlrand_context *context, const char *name,
                                 const dlrand_plugin **plugin, dlrand_error *error) {
  if (!context) return DLRAND_INVALID(error, "context is NULL");
  if (!name) return DLRAND_INVALID(error, "name is NULL");
  if (!plugin) return DLRAND_INVALID(error, "plugin is NULL; it is where the result goes");
  char located[PATH_CAPACITY];
  const char *path = strchr(name, '/') ? name : located;
  if (path == located && !locate(context, name, located))
    return fail_not_found(context, name, error);
  dlrand_entry_fn entry = NULL;
  DLRAND_TRY(dlrand_load_entry(path, &entry, error));
  const dlrand_plugin *table = entry(DLRAND_ABI_REVISION);
  const char *problem = table_problem(table);
  if (problem)
    return DLRAND_FAIL(error, DLRAND_BAD_PLUGIN, "cannot use the plugin %s: %s", path, problem);
  *plugin = table;
  return DLRAND_OK;
}

const dlrand_generator *dlrand_find_generator(const dlrand_plugin *plugin, const char *name) {
  if (!plugin || !name) return NULL;
  // Bounded, because `name` may be the field of a damaged key.
  for (const dlrand_generator *const *each = plugin->generators; *each; each++)
    if (strncmp((*each)->zero_key.generator, name, sizeof(*each)->zero_key.generator) == 0)
      return *each;
  return NULL;
}

dlrand_status dlrand_require_generator(const dlrand_plugin *plugin, const char *name,
                                       const dlrand_generator **generator, dlrand_error *error) {
  *generator = dlrand_find_generator(plugin, name);
  if (*generator) return DLRAND_OK;
  if (!*name) return DLRAND_INVALID(error, "key names no generator; was it initialised?");
  char names[256] = "none";
  size_t used = 0;
  for (const dlrand_generator *const *each = plugin->generators; *each && used < sizeof names;
       each++)
    used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                             (*each)->zero_key.generator);
  return DLRAND_FAIL(error, DLRAND_UNSUPPORTED,
                     "the %s backend has no generator \"%.14s\"; it has %s", plugin->name, name,
                     names);
}
