// The inside of a context.
#ifndef DLRAND_CORE_CONTEXT_H
#define DLRAND_CORE_CONTEXT_H

#include <dlrand.h>
#include <dlrand/host.h>

#include <stdatomic.h>

typedef struct open_backend open_backend;

struct dlrand_context {
  dlrand_host host;
  uint32_t max_threads;
  // Only ever pushed to, so calls take no lock, and a fork cannot catch one held.
  _Atomic(open_backend *) default_backends;
  char search_path[]; // Absolute folders, each ending in NUL, then one more NUL.
};

// The backend for tensors on `device`, opened on first use.
dlrand_status dlrand_default_backend(dlrand_context *context, DLDevice device,
                                     const dlrand_backend **backend, dlrand_error *error);
void dlrand_close_default_backends(dlrand_context *context);

// Checks that the options can be read.
dlrand_status dlrand_check_options(const dlrand_options *options, dlrand_error *error);

// Generates a request that has no scratch, with temporary scratch if it needs any.
dlrand_status dlrand_generate_with_scratch(const dlrand_context *context,
                                           const dlrand_backend *backend,
                                           const dlrand_generator *generator,
                                           dlrand_request request, dlrand_error *error);

// Like dlrand_find_generator, but says what the plugin has instead.
dlrand_status dlrand_require_generator(const dlrand_plugin *plugin, const char *name,
                                       const dlrand_generator **generator, dlrand_error *error);

#endif
