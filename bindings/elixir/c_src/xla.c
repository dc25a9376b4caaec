// The XLA handler as EXLA needs it, and registering it with the XLA that EXLA's NIF has loaded.
#include "calls.h"
#include "handler.h"
#include "pages.h"

#include <dlrand/ops.h>
#include <dlrand/parallel.h>

#include <dlfcn.h>
#include <string.h>

// xla::ffi::GetXlaFfiApi(), which EXLA's own handlers call too.
static const char api_symbol[] = "_ZN3xla3ffi12GetXlaFfiApiEv";

static dlrand_context *_Atomic context;

// The context's own backend leaves a core to the VM. XLA leaves none, so its draws have this one.
static const dlrand_backend *_Atomic all_cores;

// Only a context can give a backend its thread limit. Like the shared one, this stays open.
static dlrand_status open_all_cores(dlrand_error *error) {
  if (all_cores) return DLRAND_OK;
  dlrand_context *own = NULL;
  const dlrand_backend *backend = NULL;
  DLRAND_TRY(dlrand_open(NULL, &own, error));
  const dlrand_status status = dlrand_open_backend(own, "cpu", NULL, &backend, error);
  if (status == DLRAND_OK)
    all_cores = backend;
  else
    dlrand_close(own);
  return status;
}

typedef struct fresh_memory {
  char *data;
  size_t bytes, lead; // `lead` is how far it starts past a huge page's boundary.
} fresh_memory;

// Each part has a page table of its own, so the threads do not wait for one another.
static void map_part(void *argument, uint32_t part) {
  const fresh_memory *memory = argument;
  const size_t start = part ? part * (size_t)HUGE_PAGE_BYTES - memory->lead : 0;
  const size_t end = (part + 1) * (size_t)HUGE_PAGE_BYTES - memory->lead;
  map_pages(memory->data + start, (end < memory->bytes ? end : memory->bytes) - start);
}

static const dlrand_backend *prepare(char *data, size_t bytes) {
  const dlrand_backend *backend = all_cores;
  if (!advise_pages(data, bytes)) return backend;
  const dlrand_parallel *threads =
      backend->plugin->find_extension(DLRAND_PARALLEL_EXTENSION, DLRAND_PARALLEL_REVISION);
  fresh_memory memory = {data, bytes, (uintptr_t)data % HUGE_PAGE_BYTES};
  const uint32_t parts = (uint32_t)((memory.lead + bytes - 1) / HUGE_PAGE_BYTES + 1);
  if (threads) threads->parallel_for(backend->device, parts, map_part, &memory);
  return backend;
}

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

enum { MOST_KEY_WORDS = 8, MOST_OPERANDS = DLRAND_MAX_PARAMS + 2 };

// Whether the call has a second attribute, for a split of its one key in two. It then draws from
// child 1, and its second result is child 0. That spares a small draw one of XLA's calls.
static bool splits_first(const xla_frame *frame) {
  if (frame->attributes.count != 2 || frame->results.count != 2 || frame->operands.count < 1 ||
      frame->operands.count > MOST_OPERANDS)
    return false;
  const xla_buffer *next = frame->results.at[1];
  return next->dtype == XLA_S8 + DLRAND_UINT32 && next->rank == 1 &&
         next->shape[0] <= MOST_KEY_WORDS;
}

static void *split_and_draw(const xla_frame *frame) {
  const xla_buffer *next = frame->results.at[1];
  const int64_t words = next->shape[0];
  uint32_t children[2 * MOST_KEY_WORDS];
  xla_buffer both = {
      .dtype = next->dtype, .data = children, .rank = 2, .shape = (int64_t[]){2, words}};
  xla_frame part = *frame;
  part.operands.count = part.results.count = part.attributes.count = 1;
  part.results.at = (xla_buffer *[]){&both};
  part.attributes.kinds++;
  part.attributes.at++;
  void *refusal = handle_xla_call(context, &part, NULL);
  if (refusal) return refusal;
  memcpy(next->data, children, (size_t)words * sizeof *children);

  xla_buffer own = {
      .dtype = next->dtype, .data = children + words, .rank = 1, .shape = next->shape};
  xla_buffer *operands[MOST_OPERANDS] = {&own};
  for (int64_t i = 1; i < frame->operands.count; i++) operands[i] = frame->operands.at[i];
  part = *frame;
  part.results.count = part.attributes.count = 1;
  part.operands.at = operands;
  return handle_xla_call(context, &part, prepare);
}

static void *handle(xla_frame *frame) {
  if (answer_xla_query(frame, 0)) return NULL;
  void *refusal =
      splits_first(frame) ? split_and_draw(frame) : handle_xla_call(context, frame, prepare);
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
  DLRAND_TRY(open_all_cores(&call->error));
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
