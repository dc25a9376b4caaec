// From a draw's terms to its binary.
#include "draw.h"
#include "calls.h"
#include "pages.h"

#include <math.h>
#include <sys/sysinfo.h>

static dlrand_status read_param(nif_call *call, ERL_NIF_TERM term, const char *name,
                                shaped_tensor *input, dlrand_param *param) {
  ErlNifEnv *env = call->env;
  ErlNifBinary text;
  double real = 0;
  if (enif_is_tuple(env, term)) {
    *param = dlrand_tensor(&input->tensor);
    return read_tensor(call, term, name, input);
  }
  if (enif_get_double(env, term, &real))
    *param = dlrand_real(real);
  else if (enif_is_number(env, term))
    return read_integer(call, term, name, param);
  else if (is_atom(env, term, "infinity"))
    *param = dlrand_real(INFINITY);
  else if (is_atom(env, term, "neg_infinity"))
    *param = dlrand_real(-INFINITY);
  else if (is_atom(env, term, "nan"))
    *param = dlrand_real(NAN);
  else if (is_atom(env, term, "nil"))
    *param = dlrand_none();
  else if (enif_inspect_binary(env, term, &text) && text.size <= UINT32_MAX)
    *param = dlrand_string((const char *)text.data, (uint32_t)text.size);
  else
    return DLRAND_INVALID(&call->error, "%s must be a number, a tensor or a string under 4 GiB",
                          name);
  return DLRAND_OK;
}

static dlrand_status read_source(nif_call *call, ERL_NIF_TERM term, draw_request *request) {
  if (!enif_is_tuple(call->env, term)) {
    DLRAND_TRY(read_rng(call, term, &request->rng));
    request->options.rng = request->rng->rng;
    return DLRAND_OK;
  }
  DLRAND_TRY(read_keys(call, term, &request->key, &request->key_batch));
  if (request->key_batch.tensor.ndim > 1)
    request->options.key_batch = &request->key_batch.tensor;
  else
    request->key_batch.bytes = 0;
  return DLRAND_OK;
}

static dlrand_status read_shard(nif_call *call, ERL_NIF_TERM term, draw_request *request) {
  if (is_atom(call->env, term, "nil")) return DLRAND_OK;
  dlrand_options *options = &request->options;
  const ERL_NIF_TERM *items = NULL;
  int32_t offset_rank = 0;
  DLRAND_TRY(read_tuple(call, term, "a shard", 2, &items));
  DLRAND_TRY(
      read_extents(call, items[0], "global_shape", request->global_shape, &options->shard_rank));
  options->global_shape = request->global_shape;
  if (is_atom(call->env, items[1], "nil")) return DLRAND_OK;
  DLRAND_TRY(read_extents(call, items[1], "offset", request->offset, &offset_rank));
  options->offset = request->offset;
  if (offset_rank == options->shard_rank) return DLRAND_OK;
  return DLRAND_INVALID(&call->error,
                        "offset is %s and global_shape is %s; they need the same axes",
                        dlrand_list_text(request->offset, offset_rank).text,
                        dlrand_list_text(request->global_shape, options->shard_rank).text);
}

static dlrand_status read_options(nif_call *call, ERL_NIF_TERM term, draw_request *request) {
  enum { INCLUSIVE, INDEPENDENT, REPLAY, CHECK, ALLOW_INEXACT, BROADCAST_KEYS, FLAGS };
  static const char *const names[FLAGS] = {"inclusive", "independent",   "replay",
                                           "check",     "allow_inexact", "broadcast_keys"};
  const ERL_NIF_TERM *items = NULL;
  bool on[FLAGS] = {false};
  DLRAND_TRY(read_tuple(call, term, "options", 1 + FLAGS, &items));
  for (int i = 0; i < FLAGS; i++) DLRAND_TRY(read_bool(call, items[1 + i], names[i], &on[i]));
  request->options.flags =
      (on[INCLUSIVE] ? DLRAND_INCLUSIVE_HIGH : 0U) | (on[INDEPENDENT] ? DLRAND_INDEPENDENT : 0U);
  request->options.check_flags = (on[REPLAY] ? DLRAND_REPLAY : 0U) |
                                 (on[CHECK] ? 0U : DLRAND_NO_CHECK) |
                                 (on[ALLOW_INEXACT] ? DLRAND_ALLOW_INEXACT : 0U) |
                                 (on[BROADCAST_KEYS] ? DLRAND_BROADCAST_KEYS : 0U) |
                                 DLRAND_DISPOSABLE_OUTPUT; // It is a new binary.
  return read_shard(call, items[0], request);
}

static dlrand_status read_request(nif_call *call, draw_request *request) {
  uint32_t code = 0;
  *request = (draw_request){.options.size = sizeof request->options};
  if (enif_get_uint(call->env, call->args[0], &code)) request->op = dlrand_describe_op(code);
  const dlrand_op_info *op = request->op;
  if (!op) return DLRAND_INVALID(&call->error, "op is not the code of an op");
  DLRAND_TRY(read_source(call, call->args[1], request));
  DLRAND_TRY(read_layout(call, call->args[2], "out", &request->out));
  const ERL_NIF_TERM *params = NULL;
  DLRAND_TRY(read_tuple(call, call->args[3], "params", (int)op->param_count, &params));
  for (uint32_t i = 0; i < op->param_count; i++)
    DLRAND_TRY(
        read_param(call, params[i], op->params[i].name, &request->inputs[i], &request->params[i]));
  return read_options(call, call->args[4], request);
}

// A kernel that overcommits would grant more, and kill the VM once the draw wrote to it.
static bool could_fit_in_memory(size_t bytes) {
  struct sysinfo system;
  return bytes < HUGE_PAGE_BYTES || sysinfo(&system) != 0 ||
         bytes / system.mem_unit <= system.totalram + system.totalswap;
}

static dlrand_status fill_binary(nif_call *call, draw_request *request, const char *backend) {
  shaped_tensor *out = &request->out;
  ErlNifBinary binary;
  if (!could_fit_in_memory(out->bytes) || !enif_alloc_binary(out->bytes, &binary))
    return DLRAND_FAIL(&call->error, DLRAND_OUT_OF_MEMORY,
                       "cannot allocate %zu bytes for %s of shape %s; draw it in shards",
                       out->bytes, dlrand_dtype_text(out->tensor.dtype).text,
                       dlrand_list_text(out->shape, out->tensor.ndim).text);
  prepare_pages((char *)binary.data, binary.size);
  out->tensor.data = out->bytes ? binary.data : NULL;
  const dlrand_status status =
      backend ? submit_to_backend(call, request, backend) : submit(call, request);
  if (status == DLRAND_OK)
    call->result = enif_make_binary(call->env, &binary);
  else
    enif_release_binary(&binary);
  return status;
}

static dlrand_status draw(nif_call *call, bool may_wait, const char *backend) {
  draw_request request;
  DLRAND_TRY(read_request(call, &request));
  if (!request.rng) return fill_binary(call, &request, backend);
  pthread_mutex_t *drawing = &request.rng->drawing;
  if ((may_wait ? pthread_mutex_lock(drawing) : pthread_mutex_trylock(drawing)) != 0) return BUSY;
  const dlrand_status status = fill_binary(call, &request, backend);
  (void)pthread_mutex_unlock(drawing);
  return status;
}

dlrand_status call_draw_small(nif_call *call) {
  // That check takes a lock, which a large key batch holds for long.
  if (dlrand_is_key_reuse_check_enabled(call->shared->context)) return BUSY;
  return draw(call, false, NULL);
}

dlrand_status call_draw_large(nif_call *call) {
  return draw(call, true, NULL);
}

dlrand_status call_draw_on_backend(nif_call *call) {
  char backend[TEXT_CAPACITY];
  DLRAND_TRY(read_text(call, call->args[5], "backend", backend));
  return draw(call, true, backend);
}
