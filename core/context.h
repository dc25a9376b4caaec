// The inside of a context.
#ifndef DLRAND_CORE_CONTEXT_H
#define DLRAND_CORE_CONTEXT_H

#include <dlrand.h>
#include <dlrand/host.h>

#include <stdatomic.h>

typedef struct open_backend open_backend;
typedef struct device_rng device_rng;
typedef struct key_ledger key_ledger;

enum { CHECK_DETERMINISM = 1, CHECK_WARN_ONLY = 2, CHECK_KEY_REUSE = 4 };

struct dlrand_context {
  dlrand_host host;
  uint32_t max_threads;
  void (*warn)(void *user, const char *message);
  void *warn_user;
  _Atomic uint32_t checks;
  // These two are set on first use, and stay.
  _Atomic(key_ledger *) ledger;
  _Atomic(dlrand_rng *) default_rng;
  // These two are only ever pushed to, so calls take no lock, and a fork cannot catch one held.
  _Atomic(open_backend *) default_backends;
  _Atomic(device_rng *) device_rngs;
  char search_path[]; // Absolute folders, each ending in NUL, then one more NUL.
};

// Pinned memory belongs to the CPU and managed memory to the first GPU, whatever else is open.
DLDevice dlrand_usual_device(DLDevice memory);

// The backend for tensors on `device`, opened on first use.
dlrand_status dlrand_default_backend(dlrand_context *context, DLDevice device,
                                     const dlrand_backend **backend, dlrand_error *error);
void dlrand_close_default_backends(dlrand_context *context);

// Checks that the options can be read.
dlrand_status dlrand_check_options(const dlrand_options *options, dlrand_error *error);

// The CPU backend's vtable. `name` is NULL for "philox".
dlrand_status dlrand_host_generator(dlrand_context *context, const char *name,
                                    const dlrand_generator **generator, dlrand_error *error);

// Runs an op that writes keys, with no parameter or one. A result may overwrite `key`.
dlrand_status dlrand_derive_keys(dlrand_context *context, uint32_t op, const dlrand_key *key,
                                 const dlrand_param *param, size_t count, dlrand_key *results,
                                 const dlrand_options *options, dlrand_error *error);

// Like dlrand_find_generator, but says what the plugin has instead.
dlrand_status dlrand_require_generator(const dlrand_plugin *plugin, const char *name,
                                       const dlrand_generator **generator, dlrand_error *error);

#endif
