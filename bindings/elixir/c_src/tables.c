// The library's tables of ops and dtypes, as terms.
#include "calls.h"

#include <dlrand/ops.h>

#define COUNT(array) ((unsigned)(sizeof(array) / sizeof *(array)))

typedef struct field {
  const char *name;
  ERL_NIF_TERM value;
} field;

static ERL_NIF_TERM make_map(ErlNifEnv *env, const field *fields, unsigned count) {
  ERL_NIF_TERM map = enif_make_new_map(env);
  for (unsigned i = 0; i < count; i++)
    (void)enif_make_map_put(env, map, enif_make_atom(env, fields[i].name), fields[i].value, &map);
  return map;
}

static const char *required_dtype(dlrand_kind kind) {
  if (kind == DLRAND_KIND_FLOAT32_INPUT) return "float32";
  return kind == DLRAND_KIND_INPUT ? "output" : "nil";
}

static ERL_NIF_TERM describe_param(ErlNifEnv *env, const dlrand_param_info *param) {
  static const char *const classes[] = {[DLRAND_REAL_PARAM] = "real",
                                        [DLRAND_INTEGER_PARAM] = "integer",
                                        [DLRAND_STRING_PARAM] = "string"};
  const dlrand_kind_info *kind = dlrand_describe_kind(param->kind);
  const field fields[] = {{"name", enif_make_atom(env, param->name)},
                          {"class", enif_make_atom(env, classes[kind->accepts])},
                          {"dtype", enif_make_atom(env, required_dtype(param->kind))},
                          {"scalar", make_bool(env, kind->forms & DLRAND_AS_SCALAR)},
                          {"tensor", make_bool(env, kind->forms & DLRAND_AS_TENSOR)},
                          {"optional", make_bool(env, kind->forms & DLRAND_AS_NONE)},
                          {"event_rank", enif_make_int(env, kind->event_rank)},
                          {"default", param->default_value ? make_text(env, param->default_value)
                                                           : enif_make_atom(env, "nil")}};
  return make_map(env, fields, COUNT(fields));
}

static ERL_NIF_TERM describe_op(ErlNifEnv *env, const dlrand_op_info *op) {
  ERL_NIF_TERM params[DLRAND_MAX_PARAMS], flags[2];
  for (uint32_t i = 0; i < op->param_count; i++) params[i] = describe_param(env, &op->params[i]);
  unsigned flag_count = 0;
  if (op->flags & DLRAND_INCLUSIVE_HIGH) flags[flag_count++] = enif_make_atom(env, "inclusive");
  if (op->flags & DLRAND_INDEPENDENT) flags[flag_count++] = enif_make_atom(env, "independent");
  const field fields[] = {{"name", enif_make_atom(env, op->name)},
                          {"code", enif_make_uint(env, op->op)},
                          {"dtype", enif_make_atom(env, dlrand_type_name(op->default_type))},
                          {"writes_keys", make_bool(env, op->writes_keys)},
                          {"event_rank", enif_make_int(env, op->event_rank)},
                          {"flags", enif_make_list_from_array(env, flags, flag_count)},
                          {"params", enif_make_list_from_array(env, params, op->param_count)}};
  return make_map(env, fields, COUNT(fields));
}

ERL_NIF_TERM op_table(ErlNifEnv *env, int argc, const ERL_NIF_TERM *args) {
  (void)argc, (void)args;
  ERL_NIF_TERM list = enif_make_list(env, 0);
  for (uint32_t code = DLRAND_CODE_END - 1; code > 0; code--)
    list = enif_make_list_cell(env, describe_op(env, dlrand_describe_op(code)), list);
  return list;
}

ERL_NIF_TERM dtype_table(ErlNifEnv *env, int argc, const ERL_NIF_TERM *args) {
  (void)argc, (void)args;
  ERL_NIF_TERM rows[DLRAND_TYPE_COUNT];
  for (dlrand_type type = 0; type < DLRAND_TYPE_COUNT; type++)
    rows[type] = enif_make_tuple2(env, enif_make_atom(env, dlrand_type_name(type)),
                                  enif_make_int(env, dlrand_dtype(type).bits));
  return enif_make_list_from_array(env, rows, COUNT(rows));
}
