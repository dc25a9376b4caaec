#include "terms.h"

#include <dlrand/validate_tensor.h>

bool is_atom(ErlNifEnv *env, ERL_NIF_TERM term, const char *name) {
  char text[32];
  const int length = enif_get_atom(env, term, text, sizeof text, ERL_NIF_LATIN1);
  return (size_t)length == strlen(name) + 1 && strcmp(text, name) == 0;
}

dlrand_status read_tuple(nif_call *call, ERL_NIF_TERM term, const char *what, int size,
                         const ERL_NIF_TERM **items) {
  int given = 0;
  if (enif_get_tuple(call->env, term, &given, items) && given == size) return DLRAND_OK;
  return DLRAND_INVALID(&call->error, "%s must be a tuple of %d", what, size);
}

dlrand_status read_bool(nif_call *call, ERL_NIF_TERM term, const char *what, bool *value) {
  *value = is_atom(call->env, term, "true");
  if (*value || is_atom(call->env, term, "false")) return DLRAND_OK;
  return DLRAND_INVALID(&call->error, "%s must be true or false", what);
}

dlrand_status read_count(nif_call *call, ERL_NIF_TERM term, const char *what, uint32_t most,
                         uint32_t *count) {
  if (enif_get_uint(call->env, term, count) && *count <= most) return DLRAND_OK;
  return DLRAND_INVALID(&call->error, "%s must be an integer from 0 to %" PRIu32, what, most);
}

dlrand_status read_integer(nif_call *call, ERL_NIF_TERM term, const char *what,
                           dlrand_param *value) {
  ErlNifSInt64 as_signed = 0;
  ErlNifUInt64 as_unsigned = 0;
  if (enif_get_int64(call->env, term, &as_signed))
    *value = dlrand_int(as_signed);
  else if (enif_get_uint64(call->env, term, &as_unsigned))
    *value = dlrand_uint(as_unsigned);
  else
    return DLRAND_INVALID(&call->error, "%s must be an integer from -2^63 to 2^64 - 1", what);
  return DLRAND_OK;
}

dlrand_status read_bytes(nif_call *call, ERL_NIF_TERM term, const char *what, ErlNifBinary *bytes) {
  if (enif_inspect_binary(call->env, term, bytes)) return DLRAND_OK;
  return DLRAND_INVALID(&call->error, "%s must be a binary", what);
}

dlrand_status read_text(nif_call *call, ERL_NIF_TERM term, const char *what, char *text) {
  ErlNifBinary bytes;
  DLRAND_TRY(read_bytes(call, term, what, &bytes));
  if (bytes.size >= TEXT_CAPACITY)
    return DLRAND_INVALID(&call->error, "%s has %zu bytes; the limit is %d", what, bytes.size,
                          TEXT_CAPACITY - 1);
  if (bytes.size) memcpy(text, bytes.data, bytes.size);
  text[bytes.size] = '\0';
  if (strlen(text) == bytes.size) return DLRAND_OK;
  return DLRAND_INVALID(&call->error, "%s has a NUL byte in it", what);
}

dlrand_status read_extents(nif_call *call, ERL_NIF_TERM term, const char *what, int64_t *extents,
                           int32_t *rank) {
  const ERL_NIF_TERM *items = NULL;
  if (!enif_get_tuple(call->env, term, rank, &items) || *rank > DLRAND_MAX_RANK)
    return DLRAND_INVALID(&call->error, "%s must have from 0 to %d axes", what, DLRAND_MAX_RANK);
  for (int axis = 0; axis < *rank; axis++) {
    ErlNifSInt64 extent = 0;
    if (!enif_get_int64(call->env, items[axis], &extent) || extent < 0)
      return DLRAND_INVALID(&call->error, "%s must have an integer from 0 to 2^63 - 1 on axis %d",
                            what, axis);
    extents[axis] = extent;
  }
  return DLRAND_OK;
}

static dlrand_status read_dtype_and_shape(nif_call *call, const ERL_NIF_TERM *items,
                                          const char *what, shaped_tensor *result) {
  char name[16] = "";
  (void)enif_get_atom(call->env, items[0], name, sizeof name, ERL_NIF_LATIN1);
  dlrand_type type = 0;
  while (type < DLRAND_TYPE_COUNT && strcmp(name, dlrand_type_name(type)) != 0) type++;
  if (type == DLRAND_TYPE_COUNT)
    return DLRAND_INVALID(&call->error, "%s has an unknown dtype; the dtypes are %s", what,
                          dlrand_types_text(DLRAND_ALL_TYPES).text);
  int32_t rank = 0;
  DLRAND_TRY(read_extents(call, items[1], what, result->shape, &rank));
  result->tensor = dlrand_host_tensor(NULL, type, rank, result->shape);
  result->bytes = 0;
  if (dlrand_is_empty(&result->tensor)) return DLRAND_OK;
  DLRAND_TRY(dlrand_check_span(what, &result->tensor, &call->error));
  result->bytes =
      dlrand_element_count(&result->tensor) * (size_t)dlrand_element_bytes(&result->tensor);
  return DLRAND_OK;
}

dlrand_status read_layout(nif_call *call, ERL_NIF_TERM term, const char *what,
                          shaped_tensor *result) {
  const ERL_NIF_TERM *items = NULL;
  DLRAND_TRY(read_tuple(call, term, what, 2, &items));
  return read_dtype_and_shape(call, items, what, result);
}

dlrand_status read_tensor(nif_call *call, ERL_NIF_TERM term, const char *what,
                          shaped_tensor *result) {
  const ERL_NIF_TERM *items = NULL;
  ErlNifBinary data;
  DLRAND_TRY(read_tuple(call, term, what, 3, &items));
  DLRAND_TRY(read_dtype_and_shape(call, items, what, result));
  DLRAND_TRY(read_bytes(call, items[2], what, &data));
  if (data.size != result->bytes)
    return DLRAND_INVALID(&call->error, "%s has %zu bytes, but %s of shape %s takes %zu", what,
                          data.size, dlrand_dtype_text(result->tensor.dtype).text,
                          dlrand_list_text(result->shape, result->tensor.ndim).text, result->bytes);
  result->tensor.data = data.size ? data.data : NULL;
  return DLRAND_OK;
}

ERL_NIF_TERM make_bytes(ErlNifEnv *env, const void *bytes, size_t length) {
  ERL_NIF_TERM term = 0;
  memcpy(enif_make_new_binary(env, length, &term), bytes, length);
  return term;
}

ERL_NIF_TERM make_text(ErlNifEnv *env, const char *text) {
  return make_bytes(env, text, strlen(text));
}

ERL_NIF_TERM make_bool(ErlNifEnv *env, bool value) {
  return enif_make_atom(env, value ? "true" : "false");
}
