// Turning a call into a request. The plugin runs the validator, so this checks only what it must
// read itself, and the shard, which a request no longer shows.
#include "checks/parameters.h"
#include "checks/rules.h"
#include "rng/rng.h"

#include <dlrand/philox.h>

enum { OPTIONS_MIN_SIZE = 120 };
enum {
  CHECK_FLAGS = DLRAND_REPLAY | DLRAND_CHECK_ELEMENTS | DLRAND_NO_CHECK | DLRAND_ALLOW_INEXACT |
                DLRAND_BROADCAST_KEYS
};

DLRAND_FN dlrand_status check_options(const dlrand_options *options, dlrand_error *error) {
  DLRAND_TRY(dlrand_check_struct("options", options, OPTIONS_MIN_SIZE, sizeof *options, error));
  if (options->reserved)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "options.reserved must be 0");
  if (options->check_flags & ~(uint64_t)CHECK_FLAGS)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED,
                       "options.check_flags has bits 0x%" PRIx64
                       ", which this library does not know",
                       options->check_flags & ~(uint64_t)CHECK_FLAGS);
  if (!options->key_batch) return DLRAND_OK;
  DLRAND_TRY(dlrand_check_shape("key_batch", options->key_batch, error));
  if (options->key_batch->ndim) return DLRAND_OK;
  return DLRAND_INVALID(error, "key_batch has rank 0; it needs a last axis for each key's words");
}

dlrand_status dlrand_check_options(const dlrand_options *options, dlrand_error *error) {
  return check_options(options, error);
}

static dlrand_status check_box(const dlrand_options *options, const int64_t *shape, int rank,
                               dlrand_error *error) {
  static const int64_t zeros[DLRAND_MAX_RANK];
  const int64_t *global = options->global_shape,
                *offset = options->offset ? options->offset : zeros;
  if (options->shard_rank != rank)
    return DLRAND_INVALID(error, "shard_rank is %d, but out's run has %d axes, of shape %s",
                          options->shard_rank, rank, dlrand_list_text(shape, rank).text);
  if (rank && !global)
    return DLRAND_INVALID(error, "global_shape is NULL, but shard_rank is %d", rank);
  if (options->index_origin || options->index_strides || options->run_length)
    return DLRAND_INVALID(error, "options has both a global_shape and an index map; give one");
  for (int axis = 0; axis < rank; axis++)
    if (offset[axis] < 0 || global[axis] < shape[axis] || offset[axis] > global[axis] - shape[axis])
      return DLRAND_INVALID(
          error, "a shard of shape %s at offset %s lies outside global_shape %s, on axis %d",
          dlrand_list_text(shape, rank).text, dlrand_list_text(offset, rank).text,
          dlrand_list_text(global, rank).text, axis);
  for (int axis = 0; !options->offset && axis < rank; axis++)
    if (shape[axis] != global[axis])
      return DLRAND_INVALID(error,
                            "a shard of shape %s in global_shape %s needs an offset, or every rank "
                            "would draw the first; for that one, give zeros",
                            dlrand_list_text(shape, rank).text,
                            dlrand_list_text(global, rank).text);
  return DLRAND_OK;
}

// Only the offset along the shuffled axis counts.
static dlrand_status map_shuffled_box(const dlrand_options *options, dlrand_request *request,
                                      dlrand_error *error) {
  if (request->param_count != 2 || !request->params) return DLRAND_OK; // The validator says why.
  DLRAND_TRY(dlrand_check_param_form(&dlrand_describe_op(request->op)->params[1],
                                     &request->params[1], error));
  DLRAND_TRY(dlrand_check_shuffled_axis(request, error));
  const int axis = dlrand_shuffled_axis(request), place = axis - request->batch_rank;
  request->index_origin = options->offset ? (uint64_t)options->offset[place] : 0;
  if (request->flags & DLRAND_INDEPENDENT &&
      memcmp(options->global_shape, request->out->shape + request->batch_rank,
             (size_t)options->shard_rank * sizeof(int64_t)) != 0)
    return DLRAND_INVALID(error,
                          "an independent shuffle has no shards, but global_shape is not out's");
  const DLTensor *x = dlrand_param_tensor(request, 0);
  if (!x || x->ndim <= axis || !x->shape || x->shape[axis] == options->global_shape[place])
    return DLRAND_OK;
  return DLRAND_INVALID(error,
                        "x has extent %" PRId64 " along axis %d, and global_shape has %" PRId64
                        "; x must be whole along that axis",
                        x->shape[axis], axis, options->global_shape[place]);
}

// Sets the request's index map to the options' box. `strides` is storage for it.
__attribute__((noinline)) static dlrand_status map_box(const dlrand_options *options,
                                                       const dlrand_op_info *op,
                                                       dlrand_request *request, int64_t *strides,
                                                       dlrand_error *error) {
  const int rank = request->out->ndim - op->event_rank - request->batch_rank;
  if (rank < 0) return DLRAND_OK; // The validator says why.
  const int64_t *shape = rank ? request->out->shape + request->batch_rank : NULL;
  DLRAND_TRY(check_box(options, shape, rank, error));
  if (!options->global_shape || dlrand_has_zero(options->global_shape, rank)) return DLRAND_OK;
  if (op->op == DLRAND_OP_SHUFFLE) return map_shuffled_box(options, request, error);
  uint64_t length = 1;
  for (int axis = rank - 1; axis >= 0; axis--) {
    strides[axis] = (int64_t)length;
    if (options->offset) request->index_origin += (uint64_t)options->offset[axis] * length;
    if (__builtin_mul_overflow(length, (uint64_t)options->global_shape[axis], &length) ||
        length > DLRAND_INDEX_LIMIT)
      return DLRAND_INVALID(error, "global_shape is %s, which overflows the limit of 2^63 elements",
                            dlrand_list_text(options->global_shape, rank).text);
  }
  request->index_strides = strides;
  request->run_length = length;
  return DLRAND_OK;
}

// Nearly every key is for a plugin's first generator.
static dlrand_status find_key_generator(const dlrand_plugin *plugin, const dlrand_key *key,
                                        const dlrand_generator **generator, dlrand_error *error) {
  *generator = plugin->generators[0];
  if (*generator && memcmp(&(*generator)->zero_key, key, offsetof(dlrand_key, words)) == 0)
    return DLRAND_OK;
  return dlrand_require_generator(plugin, key->generator, generator, error);
}

// Whether the plugin's validation is all that the call needs. The commonest small calls are such.
DLRAND_FN bool is_usual(const draw_call *call) {
  const dlrand_options *options = call->options;
  const dlrand_request *request = &call->request;
  const backend_traits *traits = dlrand_traits_of(call->backend);
  if ((uintptr_t)options->key_batch | options->index_origin | (uintptr_t)options->index_strides |
      (uintptr_t)options->prepare_only | (uintptr_t)options->rng | (uintptr_t)traits->capture |
      traits->has_inexact_ops | call->checks)
    return false;
  const DLTensor *out = request->out;
  const bool writes_many_keys =
      request->op < DLRAND_OP_BITS && out->ndim > 1 && (out->ndim > 2 || out->shape[0] > 1);
  return !writes_many_keys && dlrand_is_trivially_valid(request);
}

// Bounds that are left out need no judging beside a mean between them, so the call may be usual.
static void fill_in_sound_bounds(dlrand_request *request, dlrand_param *storage) {
  double mean = 0;
  if (!request->params || request->param_count != 4 ||
      !dlrand_read_exact_scalar(&request->params[2], &mean) ||
      !dlrand_is_near_zero(mean, DLRAND_DEFAULT_BOUND))
    return;
  request->params = memcpy(storage, request->params, 4 * sizeof *storage);
  for (int i = 0; i < 2; i++)
    if (storage[i].kind == DLRAND_PARAM_NONE) storage[i] = dlrand_default_bound(i);
}

__attribute__((noinline)) static dlrand_status serve_unusual(draw_call *call, dlrand_error *error) {
  const dlrand_options *options = call->options;
  DLRAND_TRY(dlrand_check_streams(call, error));
  DLRAND_TRY(dlrand_refuse_inexact(call, error));
  if (!options->prepare_only) return dlrand_generate_checked(call, error);
  return options->rng ? dlrand_prepare_from_rng(call, error)
                      : dlrand_check_and_prepare(call, options->prepare_only, error);
}

dlrand_status dlrand_draw(dlrand_context *context, uint32_t op, const dlrand_key *key,
                          const DLTensor *out, const dlrand_param *params, uint32_t param_count,
                          const dlrand_options *options, dlrand_error *error) {
  static const dlrand_options defaults = {.size = sizeof defaults};
  static const dlrand_key philox = DLRAND_PHILOX_ZERO_KEY;
  if (!context) return DLRAND_INVALID(error, "context is NULL");
  if (options) DLRAND_TRY(check_options(options, error));
  if (!options) options = &defaults;
  if (options->rng) {
    DLRAND_TRY(dlrand_check_rng_call(context, op, key, options, error));
    key = &options->rng->zero_key;
  }
  if (!key && !options->key_batch)
    return DLRAND_INVALID(error, "key is NULL, and there is no options.key_batch or options.rng");
  const dlrand_op_info *info = dlrand_describe_op(op);
  if (!info)
    return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "op %" PRIu32 " is unknown to this library", op);
  DLRAND_TRY(dlrand_check_shape("out", out, error));

  draw_call call; // Each field is set in turn, since zeroing it first would slow small draws.
  call.context = context;
  call.options = options;
  call.checks = atomic_load_explicit(&context->checks, memory_order_acquire);
  dlrand_request *request = &call.request;
  request->size = sizeof *request;
  request->op = op;
  request->key = *(key ? key : &philox);
  request->out = out;
  request->flags = options->flags;
  request->batch_rank = options->key_batch ? options->key_batch->ndim - 1 : 0;
  request->key_batch = options->key_batch;
  request->param_count = param_count;
  request->reserved = 0;
  request->params = params;
  request->index_origin = options->index_origin;
  request->index_strides = options->index_strides;
  request->run_length = options->run_length;
  request->counter_xor = 0;
  request->scratch = options->scratch;
  request->stream = options->stream;
  request->state = options->state;
  dlrand_param bounded[DLRAND_MAX_PARAMS];
  if (op == DLRAND_OP_TRUNCATED_NORMAL) fill_in_sound_bounds(request, bounded);
  int64_t strides[DLRAND_MAX_RANK];
  if (options->global_shape || options->offset || options->shard_rank)
    DLRAND_TRY(map_box(options, info, request, strides, error));

  call.backend = options->backend;
  if (!call.backend) DLRAND_TRY(dlrand_default_backend(context, out->device, &call.backend, error));
  DLRAND_TRY(find_key_generator(call.backend->plugin, &request->key, &call.generator, error));
  return is_usual(&call) ? dlrand_generate_request(&call, error) : serve_unusual(&call, error);
}
