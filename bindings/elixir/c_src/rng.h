// An Rng's term is a resource, or the atom `default`.
#ifndef DLRAND_NIF_RNG_H
#define DLRAND_NIF_RNG_H

#include "library.h"

// Takes over the Rngs of the module's last version. NULL on failure.
ErlNifResourceType *open_rng_type(ErlNifEnv *env);

dlrand_status read_rng(nif_call *call, ERL_NIF_TERM term, shared_rng **rng);

#endif
