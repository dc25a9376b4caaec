// The XLA FFI handler behind dlrand.jax. It runs on XLA's threads, and never touches Python.
#include "module.h"
#include "xla_ffi.h"

#include <dlrand/philox.h>
#include <dlrand/threefry.h>

// The call's one attribute, as dlrand/jax.py packs it. The operands are the keys, unless the op is
// `key`; each tensor parameter, or a string's bytes; and for a shard, an int32 offset that is added
// to `offset`.
typedef struct packed_call {
  int64_t op, is_threefry, flags, check_flags, shard_rank;
  dlrand_param params[DLRAND_MAX_PARAMS];
  int64_t global_shape[DLRAND_MAX_RANK], offset[DLRAND_MAX_RANK];
} packed_call;

static DLTensor tensor_of(const xla_buffer *buffer) {
  dlrand_type type = DLRAND_TYPE_COUNT;
  if (buffer->dtype >= XLA_S8 && buffer->dtype <= XLA_F64)
    type = (dlrand_type)(buffer->dtype - XLA_S8);
  if (buffer->dtype == XLA_BF16) type = DLRAND_BFLOAT16;
  if (buffer->dtype == XLA_PRED) type = DLRAND_BOOL;
  return dlrand_host_tensor(buffer->data, type, (int)buffer->rank, buffer->shape);
}

static dlrand_status unpack(const xla_frame *frame, packed_call *call, dlrand_error *error) {
  const xla_attributes *given = &frame->attributes;
  const xla_array *array =
      given->count == 1 && given->kinds[0] == XLA_ARRAY_ATTRIBUTE ? given->at[0] : NULL;
  if (array && array->dtype == XLA_S64 && array->length * sizeof(int64_t) == sizeof *call) {
    memcpy(call, array->data, sizeof *call);
    int64_t operands = (call->op != DLRAND_OP_KEY) + (call->shard_rank > 0);
    for (int i = 0; i < DLRAND_MAX_PARAMS; i++)
      operands += call->params[i].kind == DLRAND_PARAM_TENSOR;
    if (operands == frame->operands.count && frame->results.count == 1 &&
        dlrand_describe_op((uint32_t)call->op) && call->shard_rank <= DLRAND_MAX_RANK)
      return DLRAND_OK;
  }
  return DLRAND_INVALID(error, "this custom call was not made by this version of dlrand.jax");
}

static dlrand_status add_offset(packed_call *call, const xla_buffer *buffer, dlrand_error *error) {
  const DLTensor offset = tensor_of(buffer);
  if (dlrand_element_count(&offset) != (uint64_t)call->shard_rank || offset.dtype.bits != 32)
    return DLRAND_INVALID(error, "offset cannot differ along an axis of vmap; use scan or map");
  for (int64_t axis = 0; axis < call->shard_rank; axis++)
    call->offset[axis] += ((const int32_t *)offset.data)[axis];
  return DLRAND_OK;
}

// vmap puts its axes before those of every operand, so to the library they are batch axes. Only
// vmap can have stretched a key, since tracing has refused any other call that does.
static dlrand_status execute(const xla_frame *frame, dlrand_error *error) {
  static const dlrand_key names[] = {DLRAND_PHILOX_ZERO_KEY, DLRAND_THREEFRY_ZERO_KEY};
  packed_call call;
  DLRAND_TRY(unpack(frame, &call, error));
  xla_buffer *const *operand = frame->operands.at;
  dlrand_options options = {.size = sizeof options,
                            .flags = (uint32_t)call.flags,
                            .check_flags = (uint64_t)call.check_flags | DLRAND_BROADCAST_KEYS};
  DLTensor keys, tensors[DLRAND_MAX_PARAMS];
  if (call.op != DLRAND_OP_KEY) {
    keys = tensor_of(*operand++);
    options.key_batch = &keys;
  }
  for (int i = 0; i < DLRAND_MAX_PARAMS; i++) {
    if (call.params[i].kind != DLRAND_PARAM_TENSOR) continue;
    tensors[i] = tensor_of(*operand++);
    call.params[i] =
        call.op == DLRAND_OP_FOLD_IN_STRING
            ? dlrand_string(tensors[i].data, (uint32_t)dlrand_element_count(&tensors[i]))
            : dlrand_tensor(&tensors[i]);
  }
  if (call.shard_rank > 0) {
    DLRAND_TRY(add_offset(&call, *operand, error));
    options.shard_rank = (int32_t)call.shard_rank;
    options.global_shape = call.global_shape;
    options.offset = call.offset;
  }
  const DLTensor out = tensor_of(frame->results.at[0]);
  const dlrand_op_info *op = dlrand_describe_op((uint32_t)call.op);
  return dlrand_draw(context, op->op, &names[call.is_threefry != 0], &out, call.params,
                     op->param_count, &options, error);
}

static void *handle(xla_frame *frame) {
  if (frame->extensions && frame->extensions->type == XLA_METADATA_QUERY) {
    xla_metadata *metadata = frame->extensions->metadata;
    metadata->version = (xla_version){sizeof(xla_version), NULL, XLA_MAJOR, XLA_MINOR};
    metadata->traits = 0;
    return NULL;
  }
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_status status = execute(frame, &error);
  if (status == DLRAND_OK) return NULL;
  xla_error_request request = {offsetof(xla_error_request, code) + sizeof(int), NULL, error.message,
                               status == DLRAND_OUT_OF_MEMORY ? XLA_RESOURCE_EXHAUSTED
                                                              : XLA_INVALID_ARGUMENT};
  return frame->api->create_error(&request);
}

int add_xla_handler(PyObject *module) {
  PyObject *capsule = PyCapsule_New(__extension__(void *) handle, NULL, NULL);
  const int status = PyModule_AddObjectRef(module, "xla_handler", capsule);
  Py_XDECREF(capsule);
  return status;
}
