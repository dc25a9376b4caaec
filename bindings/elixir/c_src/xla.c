// Registering the XLA handler with the XLA that another NIF, EXLA's, has loaded.
#include "calls.h"
#include "handler.h"
#include "pages.h"

#include <dlfcn.h>
#include <string.h>

// xla::ffi::GetXlaFfiApi(), which EXLA's own handlers call too.
static const char api_symbol[] = "_ZN3xla3ffi12GetXlaFfiApiEv";

static dlrand_context *_Atomic context;

static void destroy_error(const xla_api *api, xla_error_query query) {
  query.size = offsetof(xla_error_query, message);
  api->destroy_error(&query);
}

// The library names its option as Python and C do, and EXLA raises the message as it is.
static void *respell(const xla_frame *frame, void *refusal) {
  xla_error_query query = {.size = sizeof query, .error = refusal};
  frame->api->get_error_message(&query);
  const char *option = strstr(query.message, "check=False (in C, DLRAND_NO_CHECK)");
  if (!option) return refusal;
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_status status =
      DLRAND_INVALID(&error, "%.*scheck: false", (int)(option - query.message), query.message);
  destroy_error(frame->api, query);
  return xla_error_of(frame, status, &error);
}

static void *handle(xla_frame *frame) {
  void *refusal = handle_xla_call(context, frame, prepare_pages);
  return refusal ? respell(frame, refusal) : NULL;
}

static dlrand_status register_with(const xla_api *api, dlrand_error *error) {
  static const char name[] = "dlrand_draw", platform[] = "Host";
  if (api->version.major != XLA_MAJOR)
    return DLRAND_INVALID(error, "XLA's FFI is of version %d, but dlrand knows %d",
                          api->version.major, XLA_MAJOR);
  xla_registration registration = {.size = offsetof(xla_registration, traits) + sizeof(uint32_t),
                                   .name = {name, sizeof name - 1},
                                   .platform = {platform, sizeof platform - 1},
                                   .execute = handle};
  xla_error_query query = {.size = sizeof query, .error = api->register_handler(&registration)};
  if (!query.error) return DLRAND_OK;
  api->get_error_message(&query);
  const dlrand_status status = DLRAND_INVALID(error, "XLA refused the handler: %s", query.message);
  destroy_error(api, query);
  return status;
}

dlrand_status call_register_with_xla(nif_call *call) {
  char path[TEXT_CAPACITY];
  DLRAND_TRY(read_text(call, call->args[0], "the path", path));
  void *loaded = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (!loaded) return DLRAND_INVALID(&call->error, "%s is not loaded", path);
  const xla_api *(*get_api)(void) =
      __extension__(const xla_api *(*)(void)) dlsym(loaded, api_symbol);
  context = call->shared->context;
  const dlrand_status status =
      get_api ? register_with(get_api(), &call->error)
              : DLRAND_INVALID(&call->error, "%s does not export XLA's FFI", path);
  (void)dlclose(loaded);
  return status;
}
