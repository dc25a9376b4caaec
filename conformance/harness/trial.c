#include "trial.h"

#include "basics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, LEAST_GUARD = 512, MOST_GUARD = 65536 };

void trial_start(trial *self, pair subject) {
  *self = (trial){.subject = subject};
  self->model.op = subject.op->reference;
  self->model.writes_keys = subject.op->writes_keys;
  self->model.stream.key = (ref_key){0xc3a5c85c97cb3127, 0x9ae16a3b2f90404f};
  const param_list list = pair_params(subject);
  trial_set_params(self, &list.sets[0]);
}

void trial_start_run(trial *self, pair subject, const param_set *params, int64_t length) {
  trial_start(self, subject);
  if (params) trial_set_params(self, params);
  trial_set_output(self, &(layout){SHAPE(length)});
}

const ref_tensor *trial_tensor(const trial *self, int slot) {
  if (slot >= SLOT_PARAM) return &self->model.tensors[slot - SLOT_PARAM];
  return slot == SLOT_OUT ? &self->model.out : &self->model.keys;
}

void trial_free(trial *self) {
  for (int slot = 0; slot < SLOT_COUNT; slot++)
    if (self->bytes[slot]) free(trial_tensor(self, slot)->memory);
}

void trial_set_params(trial *self, const param_set *params) {
  self->params = *params;
  self->model.inclusive_high = params->flags & DLRAND_INCLUSIVE_HIGH;
  for (int which = 0; which < REF_MAX_PARAMS; which++)
    self->model.scalars[which] = params->values[which].value;
}

static ref_tensor shaped(ref_type type, const layout *place) {
  ref_tensor tensor = {.type = type, .rank = place->rank, .has_strides = place->has_strides};
  memcpy(tensor.shape, place->shape, sizeof tensor.shape);
  memcpy(tensor.strides, place->strides, sizeof tensor.strides);
  return tensor;
}

// How many elements lie below the first one, and how many the tensor spans.
typedef struct reach {
  int64_t below, span;
} reach;

static reach reach_of(const ref_tensor *tensor) {
  reach result = {0, ref_element_count(tensor)};
  if (!tensor->has_strides || result.span == 0) return result;
  result.span = 1;
  for (int axis = 0; axis < tensor->rank; axis++) {
    const int64_t distance = tensor->strides[axis] * (tensor->shape[axis] - 1);
    if (distance < 0) result.below -= distance;
    result.span += llabs(distance);
  }
  return result;
}

static ref_tensor shaped_for_keys(ref_type type, const layout *place) {
  ref_tensor tensor = shaped(type, place);
  if (tensor.rank == REF_MAX_RANK) tensor.rank--; // The words take the last axis's place.
  const int64_t words = type == REF_UINT64 ? 2 : 4;
  int64_t word_stride = place->words == WORDS_BACKWARD ? -1 : 1;
  if (place->words == WORDS_IN_PLANES)
    word_stride = reach_of(&tensor).span + 1;
  else
    for (int axis = 0; axis < tensor.rank; axis++) tensor.strides[axis] *= words;
  tensor.shape[tensor.rank] = words;
  tensor.strides[tensor.rank++] = word_stride;
  return tensor;
}

static size_t aligned(size_t bytes) {
  return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

// The guards grow with the tensor, so that a plugin which walks it the wrong way stays inside them.
static ref_tensor placed(trial *self, int slot, ref_tensor tensor, uint64_t byte_offset) {
  const reach extent = reach_of(&tensor);
  const size_t size = ref_type_size(tensor.type), span = (size_t)extent.span * size;
  const size_t guard = LEAST_GUARD + (span < MOST_GUARD ? span : MOST_GUARD);
  tensor.byte_offset = aligned(guard + (size_t)extent.below * size) + byte_offset;
  self->bytes[slot] = tensor.byte_offset + span + guard;
  self->byte_offsets[slot] = byte_offset;
  tensor.memory = memset(must_reallocate(NULL, self->bytes[slot]), GUARD_BYTE, self->bytes[slot]);
  return tensor;
}

void trial_set_output(trial *self, const layout *place) {
  const ref_type type = self->subject.type;
  const ref_tensor tensor =
      self->model.writes_keys ? shaped_for_keys(type, place) : shaped(type, place);
  self->model.out = placed(self, SLOT_OUT, tensor, place->byte_offset);
}

static uint64_t arbitrary(uint64_t purpose, int64_t number) {
  return ref_long((ref_stream){.key = {purpose, 0}}, (uint64_t)number, 0, 0);
}

static void store(const ref_tensor *tensor, int64_t number, uint64_t bits) {
  int64_t coordinates[REF_MAX_RANK];
  ref_coordinates(tensor, number, coordinates);
  ref_store(tensor, coordinates, bits);
}

void trial_store_param(trial *self, int which, int64_t number, const ref_param *value) {
  const ref_tensor *tensor = &self->model.tensors[which];
  if (!ref_is_float(tensor->type)) {
    store(tensor, number, ref_integer_to_bits(tensor->type, value->integer));
    return;
  }
  uint64_t bits = ref_float_to_bits(tensor->type, value->real);
  // With a sign and a payload, a NaN that is passed through cannot be taken for the marker.
  if (isnan(value->real)) bits |= ref_float_to_bits(tensor->type, -0.0) | 1;
  store(tensor, number, bits);
}

static void fill_input(trial *self, int slot) {
  const ref_tensor *tensor = trial_tensor(self, slot);
  const int64_t count = ref_element_count(tensor);
  for (int64_t number = 0; number < count; number++) {
    const uint64_t noise = arbitrary((uint64_t)slot, number);
    if (slot == SLOT_KEYS) {
      store(tensor, number, noise);
      continue;
    }
    ref_param value = self->model.scalars[slot - SLOT_PARAM];
    value.integer += noise % 16;
    value.real *= 1 + (double)noise * 0x1p-65;
    trial_store_param(self, slot - SLOT_PARAM, number, &value);
  }
}

void trial_add_keys(trial *self, ref_type type, const layout *place) {
  self->model.batch_rank = place->rank;
  self->model.keys = placed(self, SLOT_KEYS, shaped_for_keys(type, place), place->byte_offset);
  fill_input(self, SLOT_KEYS);
}

void trial_add_param(trial *self, int which, ref_type type, const layout *place) {
  self->model.tensors[which] =
      placed(self, SLOT_PARAM + which, shaped(type, place), place->byte_offset);
  fill_input(self, SLOT_PARAM + which);
}

void trial_add_full_params(trial *self) {
  const suite_op *op = self->subject.op;
  if (!op->tensor_types) return;
  ref_type type = op->tensor_types == FLOAT_TYPES ? REF_FLOAT32 : REF_INT64;
  if (type_in(self->subject.type, op->tensor_types)) type = self->subject.type;
  layout place = {.rank = self->model.out.rank - op->writes_keys};
  memcpy(place.shape, self->model.out.shape, sizeof place.shape);
  for (int which = 0; which < op->param_count; which++) trial_add_param(self, which, type, &place);
}

void trial_share_output(trial *self, int slot) {
  if (slot == SLOT_KEYS) {
    self->model.keys = self->model.out;
    self->model.batch_rank = self->model.out.rank - 1;
  } else {
    self->model.tensors[slot - SLOT_PARAM] = self->model.out;
  }
  self->byte_offsets[slot] = self->byte_offsets[SLOT_OUT];
  fill_input(self, slot);
}

unsigned char *trial_expected(const trial *self) {
  ref_request request = self->model;
  const size_t bytes = self->bytes[SLOT_OUT];
  request.out.memory = memcpy(must_reallocate(NULL, bytes), self->model.out.memory, bytes);
  ref_fill(&request);
  return request.out.memory;
}
