// A key's term is {generator, words}: its name, and a tensor whose last axis holds each key.
#ifndef DLRAND_NIF_KEYS_H
#define DLRAND_NIF_KEYS_H

#include "terms.h"

// If `words` has more than one axis it is a key batch, and `key` only names the generator.
dlrand_status read_keys(ErlNifEnv *env, ERL_NIF_TERM term, dlrand_key *key, shaped_tensor *words,
                        dlrand_error *error);

ERL_NIF_TERM make_key(ErlNifEnv *env, const dlrand_key *key);

#endif
