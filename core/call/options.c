// A shard becomes an index map. It is checked here, since a request no longer shows it.
#include "options.h"

#include <dlrand/validate.h>

static dlrand_status check_shard(const dlrand_options *options, const int64_t *shape, int rank,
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
static dlrand_status map_shuffled_shard(const dlrand_options *options, dlrand_request *request,
                                        dlrand_error *error) {
  if (request->param_count != 2 || !request->params) return DLRAND_OK; // The validator says why.
  DLRAND_TRY(dlrand_check_param_form(&dlrand_describe_op(request->op)->params[1],
                                     &request->params[1], error));
  DLRAND_TRY(dlrand_check_shuffled_axis(request, error));
  const int axis = dlrand_shuffled_axis(request), run_axis = axis - request->batch_rank;
  request->index_origin = options->offset ? (uint64_t)options->offset[run_axis] : 0;
  if (request->flags & DLRAND_INDEPENDENT &&
      memcmp(options->global_shape, request->out->shape + request->batch_rank,
             (size_t)options->shard_rank * sizeof(int64_t)) != 0)
    return DLRAND_INVALID(error,
                          "an independent shuffle has no shards, but global_shape is not out's");
  const DLTensor *x = dlrand_param_tensor(request, 0);
  if (!x || x->ndim <= axis || !x->shape || x->shape[axis] == options->global_shape[run_axis])
    return DLRAND_OK;
  return DLRAND_INVALID(error,
                        "x has extent %" PRId64 " along axis %d, and global_shape has %" PRId64
                        "; x must be whole along that axis",
                        x->shape[axis], axis, options->global_shape[run_axis]);
}

dlrand_status dlrand_map_shard(const dlrand_options *options, const dlrand_op_info *op,
                               dlrand_request *request, int64_t *strides, dlrand_error *error) {
  const int rank = request->out->ndim - op->event_rank - request->batch_rank;
  if (rank < 0) return DLRAND_OK; // The validator says why.
  const int64_t *shape = rank ? request->out->shape + request->batch_rank : NULL;
  DLRAND_TRY(check_shard(options, shape, rank, error));
  if (!options->global_shape || dlrand_has_zero(options->global_shape, rank)) return DLRAND_OK;
  if (op->op == DLRAND_OP_SHUFFLE) return map_shuffled_shard(options, request, error);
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
