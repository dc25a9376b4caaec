// Reading arguments, and making replies. A reader takes any term, and names `what` if it refuses.
#ifndef DLRAND_NIF_TERMS_H
#define DLRAND_NIF_TERMS_H

#include <dlrand.h>
#include <dlrand/error.h>

#include <erl_nif.h>

// Room for a name or a path, with its NUL.
enum { TEXT_CAPACITY = 4096 };

// `tensor` points into the struct, so it must not be copied.
typedef struct shaped_tensor {
  DLTensor tensor;
  int64_t shape[DLRAND_MAX_RANK];
  size_t bytes;
} shaped_tensor;

bool is_atom(ErlNifEnv *env, ERL_NIF_TERM term, const char *name);

dlrand_status read_tuple(ErlNifEnv *env, ERL_NIF_TERM term, const char *what, int size,
                         const ERL_NIF_TERM **items, dlrand_error *error);
dlrand_status read_bool(ErlNifEnv *env, ERL_NIF_TERM term, const char *what, bool *value,
                        dlrand_error *error);
dlrand_status read_count(ErlNifEnv *env, ERL_NIF_TERM term, const char *what, uint32_t most,
                         uint32_t *count, dlrand_error *error);
dlrand_status read_integer(ErlNifEnv *env, ERL_NIF_TERM term, const char *what, dlrand_param *value,
                           dlrand_error *error);
dlrand_status read_bytes(ErlNifEnv *env, ERL_NIF_TERM term, const char *what, ErlNifBinary *bytes,
                         dlrand_error *error);
// `text` has TEXT_CAPACITY bytes.
dlrand_status read_text(ErlNifEnv *env, ERL_NIF_TERM term, const char *what, char *text,
                        dlrand_error *error);
// `extents` has DLRAND_MAX_RANK places.
dlrand_status read_extents(ErlNifEnv *env, ERL_NIF_TERM term, const char *what, int64_t *extents,
                           int32_t *rank, dlrand_error *error);
// {dtype, shape}, for a tensor that has no data yet.
dlrand_status read_layout(ErlNifEnv *env, ERL_NIF_TERM term, const char *what,
                          shaped_tensor *result, dlrand_error *error);
// {dtype, shape, binary}. The data is borrowed until the NIF returns, and may be unaligned.
dlrand_status read_tensor(ErlNifEnv *env, ERL_NIF_TERM term, const char *what,
                          shaped_tensor *result, dlrand_error *error);

ERL_NIF_TERM make_bytes(ErlNifEnv *env, const void *bytes, size_t length);
ERL_NIF_TERM make_text(ErlNifEnv *env, const char *text);
ERL_NIF_TERM make_bool(ErlNifEnv *env, bool value);

#endif
