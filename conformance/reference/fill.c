#include "fill.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "elements are copied as the first bytes of a uint64_t");

int64_t ref_element_count(const ref_tensor *tensor) {
  int64_t count = 1;
  for (int axis = 0; axis < tensor->rank; axis++) count *= tensor->shape[axis];
  return count;
}

void ref_coordinates(const ref_tensor *tensor, int64_t number, int64_t *coordinates) {
  for (int axis = tensor->rank - 1; axis >= 0; axis--) {
    coordinates[axis] = number % tensor->shape[axis];
    number /= tensor->shape[axis];
  }
}

int64_t ref_position(const ref_tensor *tensor, const int64_t *coordinates) {
  int64_t elements = 0;
  int64_t dense_stride = 1;
  for (int axis = tensor->rank - 1; axis >= 0; axis--) {
    elements += coordinates[axis] * (tensor->has_strides ? tensor->strides[axis] : dense_stride);
    dense_stride *= tensor->shape[axis];
  }
  return (int64_t)tensor->byte_offset + elements * (int64_t)ref_type_size(tensor->type);
}

uint64_t ref_load(const ref_tensor *tensor, const int64_t *coordinates) {
  uint64_t bits = 0;
  memcpy(&bits, tensor->memory + ref_position(tensor, coordinates), ref_type_size(tensor->type));
  return bits;
}

void ref_store(const ref_tensor *tensor, const int64_t *coordinates, uint64_t bits) {
  memcpy(tensor->memory + ref_position(tensor, coordinates), &bits, ref_type_size(tensor->type));
}

static int batch_and_run_rank(const ref_request *request) {
  return request->out.rank - (request->writes_keys ? 1 : 0);
}

ref_integer ref_logical_index(const ref_request *request, const int64_t *coordinates) {
  ref_integer index = request->index_origin;
  int64_t dense_stride = 1;
  for (int axis = batch_and_run_rank(request) - 1; axis >= request->batch_rank; axis--) {
    int64_t stride = request->has_index_strides ? request->index_strides[axis - request->batch_rank]
                                                : dense_stride;
    index += (ref_integer)coordinates[axis] * stride;
    dense_stride *= request->out.shape[axis];
  }
  return index;
}

// The tensor's first `rank` coordinates: the output's, but 0 along an axis of extent 1.
static void broadcast(const ref_tensor *tensor, int rank, const int64_t *out_coordinates,
                      int64_t *coordinates) {
  for (int axis = 0; axis < rank; axis++)
    coordinates[axis] = tensor->shape[axis] == 1 ? 0 : out_coordinates[axis];
}

static ref_key key_at(const ref_request *request, const int64_t *out_coordinates) {
  const ref_tensor *keys = &request->keys;
  if (!keys->memory) return request->stream.key;
  int64_t coordinates[REF_MAX_RANK] = {0};
  broadcast(keys, request->batch_rank, out_coordinates, coordinates);
  uint64_t words[4] = {0};
  for (int word = 0; word < keys->shape[request->batch_rank]; word++) {
    coordinates[request->batch_rank] = word;
    words[word] = ref_load(keys, coordinates);
  }
  if (keys->type == REF_UINT64) return (ref_key){words[0], words[1]};
  return (ref_key){words[0] + (words[1] << 32), words[2] + (words[3] << 32)};
}

static ref_param param_at(const ref_request *request, int which, const int64_t *out_coordinates) {
  const ref_tensor *tensor = &request->tensors[which];
  if (!tensor->memory) return request->scalars[which];
  int64_t coordinates[REF_MAX_RANK] = {0};
  broadcast(tensor, tensor->rank, out_coordinates + (batch_and_run_rank(request) - tensor->rank),
            coordinates);
  uint64_t bits = ref_load(tensor, coordinates);
  if (ref_is_float(tensor->type))
    return (ref_param){.real = ref_float_from_bits(tensor->type, bits)};
  return (ref_param){.integer = ref_integer_from_bits(tensor->type, bits)};
}

static void store_key(const ref_tensor *out, int64_t *coordinates, ref_key key) {
  const uint64_t wide[4] = {key.seed, key.offset};
  const uint64_t narrow[4] = {(uint32_t)key.seed, key.seed >> 32, (uint32_t)key.offset,
                              key.offset >> 32};
  for (int word = 0; word < out->shape[out->rank - 1]; word++) {
    coordinates[out->rank - 1] = word;
    ref_store(out, coordinates, out->type == REF_UINT64 ? wide[word] : narrow[word]);
  }
}

void ref_fill(const ref_request *request) {
  ref_tensor samples = request->out;
  samples.rank = batch_and_run_rank(request);
  int64_t count = ref_element_count(&samples);
  int64_t coordinates[REF_MAX_RANK] = {0};
  ref_element element = {.stream = request->stream,
                         .type = request->out.type,
                         .inclusive_high = request->inclusive_high};
  for (int64_t number = 0; number < count; number++) {
    ref_coordinates(&samples, number, coordinates);
    element.stream.key = key_at(request, coordinates);
    element.index = (uint64_t)ref_logical_index(request, coordinates);
    for (int which = 0; which < REF_MAX_PARAMS; which++)
      element.params[which] = param_at(request, which, coordinates);
    ref_value value = request->op(&element);
    if (request->writes_keys) {
      store_key(&request->out, coordinates, value.key);
    } else {
      ref_store(&request->out, coordinates, value.bits);
    }
  }
}
