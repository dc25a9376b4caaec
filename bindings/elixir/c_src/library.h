// What all calls share. There is one for the VM, and like the plugins it is never closed, so Rngs,
// settings and running draws all survive a reload of the module.
#pragma once

#include <dlrand.h>
#include <dlrand/error.h>

#include <erl_nif.h>
#include <pthread.h>

// A new NIF takes over from an old one only if they agree on the structs below.
enum { LIBRARY_LAYOUT = 1 };

typedef struct shared_rng {
  dlrand_rng *rng;
  // Held during a draw. The Rng has its own lock, but a normal scheduler must not wait for that.
  pthread_mutex_t drawing;
} shared_rng;

typedef struct named_backend {
  struct named_backend *next;
  const dlrand_backend *backend;
  char name[];
} named_backend;

typedef struct library {
  uint32_t layout;
  dlrand_context *context; // NULL if it could not be opened; `failure` then says why.
  dlrand_error failure;
  pthread_key_t warning; // Where the calling thread wants a warning: a dlrand_error.
  ErlNifResourceType *rng_type;
  shared_rng default_rng;
  pthread_mutex_t backends_lock;
  named_backend *backends;
} library;

// One call of a NIF.
typedef struct nif_call {
  ErlNifEnv *env;
  const ERL_NIF_TERM *args;
  library *shared;
  ERL_NIF_TERM result;
  dlrand_error error, warning;
} nif_call;

// `threads` is the most for one draw, unless DLRAND_NUM_THREADS is set. NULL if the process has no
// thread-specific key left.
library *open_library(uint32_t threads);
