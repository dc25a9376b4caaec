// dlrand list: the plugins on the search path, their devices, and what each can do.
#include "command.h"

#include "support/escape.h"

#include <dlrand/ops.h>

// One walk prints each form.
typedef struct listing {
  dlrand_context *context;
  bool json, brief, first_plugin;
} listing;

static uint32_t supported_types(const dlrand_backend *backend, const dlrand_generator *generator,
                                uint32_t op, dlrand_support level) {
  uint32_t set = 0;
  for (dlrand_type type = 0; type < DLRAND_TYPE_COUNT; type++)
    if (generator->supports(backend->device, op, dlrand_dtype(type)) == level) set |= 1U << type;
  return set;
}

static void print_member(const char *before, const char *name, const char *text) {
  printf("%s\"%s\": ", before, name);
  if (text)
    print_json_string(stdout, text);
  else
    printf("null");
}

static void print_line(const char *before, const char *text, const char *after) {
  printf("%s", before);
  print_terminal_text(stdout, text);
  printf("%s", after);
}

static void print_json_types(const char *name, uint32_t set) {
  printf(", \"%s\": [", name);
  for (dlrand_type type = 0; type < DLRAND_TYPE_COUNT; type++)
    if (dlrand_type_in(type, set))
      printf("\"%s\"%s", dlrand_type_name(type), set >> type > 1 ? ", " : "");
  printf("]");
}

static void list_ops(const listing *list, const dlrand_backend *backend,
                     const dlrand_generator *generator) {
  const char *separator = "";
  const dlrand_op_info *op = NULL;
  for (uint32_t code = 1; (op = dlrand_describe_op(code)); code++) {
    const uint32_t exact = supported_types(backend, generator, code, DLRAND_SUPPORT_EXACT);
    const uint32_t inexact = supported_types(backend, generator, code, DLRAND_SUPPORT_INEXACT);
    if (!exact && !inexact) continue;
    if (list->json) {
      printf("%s\n        {\"name\": \"%s\"", separator, op->name);
      print_json_types("exact", exact);
      print_json_types("inexact", inexact);
      printf("}");
    } else {
      printf("      %-20s %s%s%s%s\n", op->name, dlrand_types_text(exact).text,
             exact && inexact ? "; " : "", inexact ? "inexact: " : "",
             dlrand_types_text(inexact).text);
    }
    separator = ",";
  }
}

static void list_generators(const listing *list, const dlrand_backend *backend) {
  const dlrand_generator *const *generators = backend->plugin->generators;
  for (size_t i = 0; generators[i]; i++) {
    const char *name = generators[i]->zero_key.generator;
    if (list->brief) {
      print_line(i ? ", " : "  with ", name, generators[i + 1] ? "" : "\n");
      continue;
    }
    if (list->json)
      printf("%s\n      {\"name\": \"%s\", \"ops\": [", i ? "," : "", name);
    else
      printf("    %s\n", name);
    list_ops(list, backend, generators[i]);
    if (list->json) printf("]}");
  }
}

static void list_device(const listing *list, const char *plugin_name, uint32_t index,
                        const dlrand_device_info *info) {
  char name[320];
  (void)snprintf(name, sizeof name, "%s:%" PRIu32, plugin_name, index);
  const bool emulated = info->flags & DLRAND_DEVICE_EMULATED;
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_backend *backend = NULL;
  dlrand_open_backend(list->context, name, NULL, &backend, &error);
  if (list->json) {
    print_member(index ? ",\n    {" : "\n    {", "backend", name);
    print_member(", ", "name", info->name);
    printf(", \"device_type\": %d, \"device_id\": %d, \"emulated\": %s",
           (int)info->device.device_type, info->device.device_id, emulated ? "true" : "false");
    print_member(", ", "error", backend ? NULL : error.message);
    printf(", \"generators\": [");
  } else {
    print_line(list->brief ? "" : "  ", name, "  ");
    print_line("", info->name, emulated ? " (emulated)\n" : "\n");
    if (!backend) print_line("    cannot be opened: ", error.message, "\n");
  }
  if (backend) list_generators(list, backend);
  if (list->json) printf("]}");
  dlrand_close_backend(backend);
}

// Returns whether `error` tells of more than the end of the list.
static bool list_devices(const listing *list, const char *name, const dlrand_plugin *plugin,
                         dlrand_error *error) {
  for (uint32_t index = 0;; index++) {
    dlrand_device_info info = {.size = sizeof info};
    const dlrand_status status = plugin->describe_device(index, &info, error);
    if (status != DLRAND_OK) return index == 0 || status != DLRAND_NO_DEVICE;
    info.name[sizeof info.name - 1] = '\0';
    list_device(list, name, index, &info);
  }
}

static void list_plugin(void *user, const char *name, const char *path) {
  listing *list = user;
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_plugin *plugin = NULL;
  dlrand_load_plugin(list->context, path, &plugin, &error);
  if (list->json) {
    print_member(list->first_plugin ? "\n  {" : ",\n  {", "name", name);
    print_member(", ", "path", path);
    print_member(", ", "version", plugin ? plugin->version : NULL);
    printf(", \"abi_revision\": %" PRIu32 ", \"devices\": [", plugin ? plugin->revision : 0);
  } else if (!list->brief) {
    print_line(list->first_plugin ? "" : "\n", name, " ");
    if (plugin) print_line("", plugin->version, " ");
    print_line("(", path, ")\n");
  }
  const bool failed = !plugin || list_devices(list, name, plugin, &error);
  if (list->json) {
    print_member("], ", "error", failed ? error.message : NULL);
    printf("}");
  } else if (failed) {
    if (list->brief) print_line("", name, "");
    print_line("  no device: ", error.message, "\n");
  }
  list->first_plugin = false;
}

static int run(command_line *given) {
  const char *json = NULL, *brief = NULL;
  const option known[] = {{"--json", &json, true}, {"--brief", &brief, true}, {0}};
  if (!read_options(given, known, 0)) return EXIT_USAGE;
  if (json && brief) {
    complain("give --json or --brief, not both");
    return EXIT_USAGE;
  }
  listing list = {.json = json != NULL, .brief = brief != NULL, .first_plugin = true};
  dlrand_error error = DLRAND_ERROR_INIT;
  if (dlrand_open(NULL, &list.context, &error)) return report_error(&error);
  if (json) printf("{\"version\": \"%s\", \"plugins\": [", dlrand_version());
  dlrand_find_plugins(list.context, list_plugin, &list);
  if (json) printf("]}\n");
  if (!json && list.first_plugin)
    printf("No plugin is beside libdlrand or in DLRAND_PLUGIN_PATH.\n");
  dlrand_close(list.context);
  return finish_output(0);
}

const command LIST_COMMAND = {
    "list", "show the plugins, their devices and their ops",
    "Usage: dlrand list [--brief | --json]\n"
    "\n"
    "Shows each plugin in DLRAND_PLUGIN_PATH or beside libdlrand, with its devices and the ops\n"
    "and dtypes that they offer, or the reason why it has no device. --brief shows only\n"
    "the devices and their generators.\n",
    run, NULL};
