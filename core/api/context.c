// Opening and closing contexts.
#include "loader/context.h"
#include "rng/rng.h"
#include "system/system.h"

#include <dlrand/validate.h>

enum { CONFIG_MIN_SIZE = 48 };

const char *dlrand_version(void) {
  return DLRAND_VERSION;
}

// To a shell an empty or relative entry means the working directory, which is never searched.
static dlrand_status append_folders(char **end, const char *source, const char *list,
                                    dlrand_error *error) {
  while (list && *list) {
    const size_t length = strcspn(list, ":");
    if (length && *list != '/')
      return DLRAND_INVALID(error, "%s has the relative folder \"%.*s\"; give absolute paths",
                            source, (int)length, list);
    memcpy(*end, list, length);
    *end += length + (length > 0);
    list += length + (list[length] == ':');
  }
  return DLRAND_OK;
}

static dlrand_status check_config(const dlrand_config *config, dlrand_error *error) {
  DLRAND_TRY(dlrand_check_struct("config", config, CONFIG_MIN_SIZE, sizeof *config, error));
  DLRAND_TRY(dlrand_check_flags("config", config->flags, 0, error));
  if (config->reserved) return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "config.reserved must be 0");
  return dlrand_validate_open(
      &(dlrand_open_args){.size = sizeof(dlrand_open_args), .host = config->host}, error);
}

dlrand_status dlrand_open(const dlrand_config *config, dlrand_context **context,
                          dlrand_error *error) {
  static const dlrand_config defaults = {.size = sizeof defaults};
  if (!context) return DLRAND_INVALID(error, "context is NULL; it is where the result goes");
  if (!config) config = &defaults;
  DLRAND_TRY(check_config(config, error));
  dlrand_host host = config->host ? *config->host : (dlrand_host){0};
  host.size = sizeof host;

  const char *given = config->plugin_path, *beside = dlrand_library_folder();
  const char *variable = dlrand_trusted_variable("DLRAND_PLUGIN_PATH");
  const size_t path_bytes =
      (given ? strlen(given) : 0) + (variable ? strlen(variable) : 0) + strlen(beside) + 4;
  void *memory = NULL;
  DLRAND_TRY(dlrand_host_allocate(&host, sizeof(dlrand_context) + path_bytes, &memory, error));
  dlrand_context *opened = memory;
  opened->host = host;
  opened->max_threads = config->max_threads;
  opened->warn = config->warn;
  opened->warn_user = config->warn_user;
  char *end = opened->search_path;
  dlrand_status status = append_folders(&end, "config.plugin_path", given, error);
  if (status == DLRAND_OK) status = append_folders(&end, "DLRAND_PLUGIN_PATH", variable, error);
  if (status != DLRAND_OK) {
    dlrand_close(opened);
    return status;
  }
  memcpy(end, beside, strlen(beside) + 1);
  *context = opened;
  return DLRAND_OK;
}

void dlrand_close(dlrand_context *context) {
  if (!context) return;
  dlrand_destroy_rng(context->default_rng);
  dlrand_free_claim_boards(context);
  if (context->ledger) dlrand_host_release(&context->host, context->ledger);
  dlrand_close_default_backends(context);
  dlrand_host_release(&context->host, context);
}
