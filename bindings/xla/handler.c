// It runs on XLA's threads, and never touches Python or the Erlang VM.
#include "handler.h"

#include <dlrand/ops.h>
#include <dlrand/philox.h>
#include <dlrand/threefry.h>

#include <stdio.h>

// The call's one attribute, as dlrand/jax/_custom_call.py and Dlrand.Nx.CustomCall pack it.
// Exported programs hold it, so a change of its form or the operands' needs a new `version`.
//
// The operands are the keys, each parameter that is not inline, and the box if there is one. Each
// starts with axes that line up with the output's first ones, at the same extent or 1. A 64-bit
// number may come as a last axis of two uint32.
//
// A tile is one device's part of `whole`, padded to the size of the others. It then has a ruler for
// each sample axis: its like part of 0, 1, 2, and so on.
//
// A call for a device may hold its box or its string too, which then follows this struct.
typedef struct packed_call {
  int64_t version, op;
  int64_t generator; // Its place in `generators`.
  int64_t flags, check_flags;
  int64_t has_company; // The program runs on other devices too.
  int64_t has_box;     // Its last three axes hold global_shape and then offset. Or INLINE_BOX.
  int64_t ruler_count, operand_count;
  int64_t kinds[DLRAND_MAX_PARAMS];      // A string's words are its length, and then its bytes.
  int64_t wide_types[DLRAND_MAX_PARAMS]; // Of a parameter in pairs of uint32, or else -1.
  int64_t is_inline[DLRAND_MAX_PARAMS];  // A scalar that has no operand, but its bits in `values`.
  uint64_t values[DLRAND_MAX_PARAMS];
  int64_t whole[DLRAND_MAX_RANK];
} packed_call;

enum { VERSION = 1, GENERATOR_COUNT = 4, INLINE_BOX = 2 };
static const dlrand_key generators[GENERATOR_COUNT] = {
    DLRAND_PHILOX_ZERO_KEY, DLRAND_THREEFRY_ZERO_KEY, DLRAND_NX_ZERO_KEY, DLRAND_CHACHA20_ZERO_KEY};

enum { OUT, KEYS, BOX, FIRST_PARAM, SLOTS = FIRST_PARAM + DLRAND_MAX_PARAMS };

typedef struct xla_call {
  dlrand_context *context;
  xla_device *device; // NULL on the host.
  const dlrand_backend *backend;
  const packed_call *packed;
  const dlrand_op_info *op;
  DLTensor tensors[SLOTS];
  int lined_up[SLOTS]; // How many of each one's axes line up with the output's.
  xla_buffer *const *rulers;
} xla_call;

static inline void read_buffer(xla_call *call, int slot, const xla_buffer *buffer,
                               int64_t wide_type, int own_rank) {
  dlrand_type type = DLRAND_TYPE_COUNT;
  if (buffer->dtype >= XLA_S8 && buffer->dtype <= XLA_F64)
    type = (dlrand_type)(buffer->dtype - XLA_S8);
  if (buffer->dtype == XLA_BF16) type = DLRAND_BFLOAT16;
  if (buffer->dtype == XLA_F8E5M2) type = DLRAND_FLOAT8_E5M2;
  if (buffer->dtype == XLA_F8E4M3FN) type = DLRAND_FLOAT8_E4M3FN;
  if (buffer->dtype == XLA_PRED) type = DLRAND_BOOL;
  const int rank = (int)buffer->rank - (wide_type >= 0);
  call->tensors[slot] = dlrand_host_tensor(
      buffer->data, wide_type >= 0 ? (dlrand_type)wide_type : type, rank, buffer->shape);
  if (call->device) call->tensors[slot].device = call->device->label;
  call->lined_up[slot] = rank - own_rank;
}

static bool read_attribute(const xla_frame *frame, xla_call *call) {
  const xla_attributes *given = &frame->attributes;
  if (given->count != 1 || given->kinds[0] != XLA_ARRAY_ATTRIBUTE) return false;
  const xla_array *array = given->at[0];
  const packed_call *packed = call->packed = array->data;
  const size_t bytes = array->length * sizeof(int64_t);
  if (array->dtype != XLA_S64 || bytes < sizeof *packed) return false;
  if (bytes > sizeof *packed && !call->device) return false;
  call->op = dlrand_describe_op((uint32_t)packed->op);
  return packed->version == VERSION && call->op && (uint64_t)packed->generator < GENERATOR_COUNT &&
         frame->results.count == 1 && frame->operands.count == packed->operand_count;
}

// For the operands that the handler reads itself.
static dlrand_status make_readable(const xla_call *call, DLTensor *tensor, dlrand_error *error) {
  return call->device ? call->device->fetch(call->device, tensor, error) : DLRAND_OK;
}

static dlrand_status read_call(const xla_frame *frame, xla_call *call, dlrand_error *error) {
  if (!read_attribute(frame, call))
    return DLRAND_INVALID(error, "this custom call was not made by this version of dlrand");
  xla_buffer *const *operand = frame->operands.at;
  read_buffer(call, OUT, frame->results.at[0], -1, call->op->event_rank);
  read_buffer(call, KEYS, *operand++, -1, 1);
  for (uint32_t i = 0; i < call->op->param_count; i++) {
    const int64_t kind = call->packed->kinds[i];
    if (call->packed->is_inline[i]) continue;
    read_buffer(call, FIRST_PARAM + (int)i, *operand++, call->packed->wide_types[i],
                kind == DLRAND_PARAM_TENSOR ? dlrand_param_kind(call->op, i)->event_rank
                                            : kind == DLRAND_PARAM_STRING);
    if (kind != DLRAND_PARAM_TENSOR && kind != DLRAND_PARAM_NONE)
      DLRAND_TRY(make_readable(call, &call->tensors[FIRST_PARAM + i], error));
  }
  if (call->packed->has_box == INLINE_BOX) {
    read_buffer(call, BOX, &(xla_buffer){.dtype = XLA_S64, .data = (void *)(call->packed + 1)}, -1,
                0);
  } else if (call->packed->has_box) {
    read_buffer(call, BOX, *operand++, DLRAND_INT64, 2);
    DLRAND_TRY(make_readable(call, &call->tensors[BOX], error));
  }
  call->rulers = operand;
  return DLRAND_OK;
}

// Where vmap has copied a scalar or a string, the first copy serves.
static dlrand_param read_param(const xla_call *call, uint32_t i) {
  const int64_t kind = call->packed->kinds[i];
  if (call->packed->is_inline[i] && kind == DLRAND_PARAM_STRING)
    return dlrand_string((const char *)(call->packed + 1), (uint32_t)call->packed->values[i]);
  if (call->packed->is_inline[i])
    return (dlrand_param){.kind = (uint32_t)kind, .value.u64 = call->packed->values[i]};
  const DLTensor *tensor = &call->tensors[FIRST_PARAM + i];
  const char *first = dlrand_first_element(tensor);
  // A loop's counter is folded in sooner as a scalar, with the same result.
  if (call->op->op == DLRAND_OP_FOLD_IN && !tensor->ndim && !call->device &&
      dlrand_type_of(tensor->dtype) == DLRAND_INT32)
    return dlrand_int(*(const int32_t *)tensor->data);
  if (kind == DLRAND_PARAM_TENSOR) return dlrand_tensor(tensor);
  if (kind == DLRAND_PARAM_NONE) return dlrand_none();
  uint32_t length = 0;
  memcpy(&length, first, sizeof length);
  if (kind == DLRAND_PARAM_STRING) return dlrand_string(first + sizeof length, length);
  dlrand_param scalar = {.kind = (uint32_t)kind};
  memcpy(&scalar.value.u64, first, sizeof scalar.value.u64);
  return scalar;
}

// To the library, vmap's axes are batch axes. Only vmap can have stretched a key, since tracing has
// refused any other call that does.
static dlrand_status draw(const xla_call *call, int shard_rank, const int64_t *global_shape,
                          const int64_t *offset, dlrand_error *error) {
  const DLTensor *keys = &call->tensors[KEYS];
  dlrand_key key = generators[call->packed->generator];
  // By value, one key takes the library's quickest path.
  const bool by_value = keys->ndim == 1 && !call->device;
  const int64_t key_bytes = key.word_count * key.word_bits / 8;
  if (by_value && keys->shape[0] * dlrand_element_bytes(keys) != key_bytes)
    return DLRAND_INVALID(error, "the key operand is not the size of a %s key", key.generator);
  if (by_value) memcpy(&key.words, keys->data, (size_t)key_bytes);
  dlrand_param params[DLRAND_MAX_PARAMS];
  for (uint32_t i = 0; i < call->op->param_count; i++) params[i] = read_param(call, i);
  const dlrand_op_info *op = call->op;
  const DLTensor *out = &call->tensors[OUT];
  // XLA drops the result of a call that fails.
  static const dlrand_options usual = {.size = sizeof usual,
                                       .check_flags = DLRAND_DISPOSABLE_OUTPUT};
  if (by_value && !shard_rank && !call->packed->flags && !call->packed->check_flags &&
      !call->backend)
    return dlrand_draw(call->context, op->op, &key, out, params, op->param_count, &usual, error);
  const dlrand_options options = {.size = sizeof options,
                                  .flags = (uint32_t)call->packed->flags,
                                  .backend = call->backend,
                                  .key_batch = !by_value && op->op != DLRAND_OP_KEY ? keys : NULL,
                                  .shard_rank = shard_rank,
                                  .global_shape = global_shape,
                                  .offset = offset,
                                  .check_flags = (uint64_t)call->packed->check_flags |
                                                 DLRAND_BROADCAST_KEYS | DLRAND_DISPOSABLE_OUTPUT};
  if (call->device)
    return call->device->draw(call->device, op->op, &key, out, params, options, error);
  return dlrand_draw(call->context, op->op, &key, out, params, op->param_count, &options, error);
}

static int slot_count(const xla_call *call) {
  return FIRST_PARAM + (int)call->op->param_count;
}

typedef struct layout {
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
} layout;

// So that the tensor can be narrowed. An axis that broadcasts gets a stride of 0.
static dlrand_status spell_out(DLTensor *tensor, layout *storage, dlrand_error *error) {
  if (tensor->ndim > DLRAND_MAX_RANK)
    return DLRAND_INVALID(error, "with vmap's axes the rank is %d; it can be at most %d",
                          tensor->ndim, DLRAND_MAX_RANK);
  for (int axis = 0; tensor->shape && axis < tensor->ndim; axis++) {
    storage->shape[axis] = tensor->shape[axis];
    storage->strides[axis] = dlrand_stride(tensor, axis);
  }
  tensor->shape = storage->shape;
  tensor->strides = storage->strides;
  return DLRAND_OK;
}

static void narrow(xla_call *call, int axis, int64_t extent) {
  for (int slot = 0; slot < slot_count(call); slot++)
    if (axis < call->lined_up[slot] && call->tensors[slot].shape[axis] > extent)
      call->tensors[slot].shape[axis] = extent;
}

// `starts` is where the output lies in the whole, along each sample axis.
static dlrand_status draw_box(const xla_call *call, const int64_t *starts, dlrand_error *error) {
  const int batch_rank = call->lined_up[KEYS], rank = call->lined_up[OUT] - batch_rank;
  const int64_t *box =
      call->packed->has_box ? (void *)dlrand_first_element(&call->tensors[BOX]) : NULL;
  int64_t offset[DLRAND_MAX_RANK];
  for (int axis = 0; axis < rank; axis++)
    offset[axis] =
        (int64_t)((uint64_t)starts[batch_rank + axis] + (box ? (uint64_t)box[rank + axis] : 0));
  // A seed reads no index, and a shuffle only that of an axis which is never split.
  const bool is_placed =
      box || (call->op->op != DLRAND_OP_KEY && call->op->op != DLRAND_OP_SHUFFLE);
  if (!rank || !is_placed) return draw(call, 0, NULL, NULL, error);
  return draw(call, rank, box ? box : call->packed->whole + batch_rank, offset, error);
}

// A request has one box, so each place along an axis where vmap varies the box is a request.
static dlrand_status draw_each_box(xla_call *call, const int64_t *starts, dlrand_error *error) {
  const int mapped = call->lined_up[BOX];
  int64_t extents[DLRAND_MAX_RANK];
  for (int axis = 0; axis < mapped; axis++) {
    extents[axis] = call->tensors[BOX].shape[axis];
    if (extents[axis] > 1) narrow(call, axis, 1);
  }
  for (uint64_t number = 0; number < dlrand_product(extents, mapped); number++) {
    for (int slot = 0; slot < slot_count(call); slot++) {
      DLTensor *tensor = &call->tensors[slot];
      uint64_t rest = number;
      tensor->byte_offset = 0;
      for (int axis = 0; axis < mapped && axis < call->lined_up[slot]; axis++) {
        const int64_t step = tensor->strides[axis] * dlrand_element_bytes(tensor);
        tensor->byte_offset += rest % (uint64_t)extents[axis] * (uint64_t)step;
        rest /= (uint64_t)extents[axis];
      }
    }
    DLRAND_TRY(draw_box(call, starts, error));
  }
  return DLRAND_OK;
}

// A tile's padding holds anything, so it is neither read nor written.
__attribute__((noinline)) static dlrand_status draw_in_boxes(xla_call call, dlrand_error *error) {
  layout layouts[SLOTS] = {0};
  for (int slot = 0; slot < slot_count(&call); slot++) {
    const bool is_absent = slot == BOX ? !call.packed->has_box
                                       : slot > BOX && call.packed->is_inline[slot - FIRST_PARAM];
    if (is_absent) read_buffer(&call, slot, &(xla_buffer){0}, -1, 0);
    DLRAND_TRY(spell_out(&call.tensors[slot], &layouts[slot], error));
  }
  int64_t starts[DLRAND_MAX_RANK] = {0};
  for (int axis = 0; axis < call.packed->ruler_count; axis++) {
    const int64_t extent = call.tensors[OUT].shape[axis];
    const xla_buffer *ruler = call.rulers[axis];
    DLTensor mark = dlrand_host_tensor(ruler->data, DLRAND_INT32, 0, NULL);
    DLRAND_TRY(make_readable(&call, &mark, error));
    starts[axis] = *(const int32_t *)mark.data / ruler->shape[0] * extent;
    const int64_t left = call.packed->whole[axis] - starts[axis];
    if (left <= 0) return DLRAND_OK;
    if (left < extent) narrow(&call, axis, left);
  }
  return draw_each_box(&call, starts, error);
}

static dlrand_status execute(dlrand_context *context, xla_device *device, const xla_frame *frame,
                             memory_hook *prepare, dlrand_error *error) {
  xla_call call;
  call.context = context;
  call.device = device;
  DLRAND_TRY(read_call(frame, &call, error));
  const DLTensor *out = &call.tensors[OUT];
  if (dlrand_is_empty(out)) return DLRAND_OK;
  call.backend =
      prepare ? prepare(out->data, dlrand_element_count(out) * (size_t)dlrand_element_bytes(out))
              : NULL;
  const dlrand_status status = call.packed->has_box || call.packed->ruler_count
                                   ? draw_in_boxes(call, error)
                                   : draw(&call, 0, NULL, NULL, error);
  // If the others then wait for this device in a collective, XLA aborts without giving the cause.
  if (status != DLRAND_OK && call.packed->has_company)
    (void)fprintf(stderr, "dlrand: %s failed on one device: %s\n", call.op->name, error->message);
  return status;
}

dlrand_status run_on_xla_device(xla_device *device, const xla_frame *frame, dlrand_error *error) {
  return execute(NULL, device, frame, NULL, error);
}

// XLA refuses a version that is newer than its own, and drops old ones after a year. So we claim
// the newest that both know. An XLA that does not show its table here still takes the oldest.
bool answer_xla_query(xla_frame *frame, uint32_t traits) {
  if (!frame->extensions || frame->extensions->type != XLA_METADATA_QUERY) return false;
  const int theirs = frame->api ? frame->api->version.minor : XLA_OLDEST_MINOR;
  xla_metadata *metadata = frame->extensions->metadata;
  metadata->version = (xla_version){sizeof(xla_version), NULL, XLA_MAJOR,
                                    theirs < XLA_NEWEST_MINOR ? theirs : XLA_NEWEST_MINOR};
  metadata->traits = traits;
  return true;
}

void *xla_error_of(const xla_frame *frame, dlrand_status status, const dlrand_error *error) {
  if (status == DLRAND_OK) return NULL;
  xla_error_request request = {
      offsetof(xla_error_request, code) + sizeof(int), NULL, error->message,
      status == DLRAND_OUT_OF_MEMORY ? XLA_RESOURCE_EXHAUSTED : XLA_INVALID_ARGUMENT};
  return frame->api->create_error(&request);
}

// A call with no attribute, and one bool for its result, asks whether the key-reuse check is on.
static bool answer_check_query(const dlrand_context *context, const xla_frame *frame) {
  if (frame->attributes.count || frame->results.count != 1) return false;
  const xla_buffer *answer = frame->results.at[0];
  if (answer->dtype != XLA_PRED || answer->rank) return false;
  *(bool *)answer->data = dlrand_is_key_reuse_check_enabled(context);
  return true;
}

void *handle_xla_call(dlrand_context *context, xla_frame *frame, memory_hook *prepare) {
  if (answer_xla_query(frame, 0) || answer_check_query(context, frame)) return NULL;
  dlrand_error error;
  error.size = sizeof error; // Clearing the message would slow small draws.
  return xla_error_of(frame, execute(context, NULL, frame, prepare, &error), &error);
}
