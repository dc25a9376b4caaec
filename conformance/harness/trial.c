#include "trial.h"

#include "basics.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, LEAST_GUARD = 512, MOST_GUARD = 65536 };

const ref_tensor *trial_tensor(const trial *self, int slot) {
  if (slot == SLOT_STATE) return &self->model.state;
  if (slot >= SLOT_PARAM) return &self->model.tensors[slot - SLOT_PARAM];
  return slot == SLOT_OUT ? &self->model.out : &self->model.keys;
}

void trial_release(trial *self, int slot) {
  if (self->bytes[slot]) free(trial_tensor(self, slot)->memory);
  self->bytes[slot] = 0;
}

void trial_free(trial *self) {
  for (int slot = 0; slot < SLOT_COUNT; slot++) trial_release(self, slot);
}

void trial_set_params(trial *self, const param_set *params) {
  self->params = *params;
  self->model.inclusive_high = params->flags & DLRAND_INCLUSIVE_HIGH;
  self->model.independent = params->flags & DLRAND_INDEPENDENT;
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

static void add_row_axis(ref_tensor *tensor, row_order order, int64_t length) {
  if (tensor->rank == REF_MAX_RANK) tensor->rank--; // The row takes the last axis's place.
  int64_t stride = order == ROWS_BACKWARD ? -1 : 1;
  if (order == ROWS_IN_PLANES)
    stride = reach_of(tensor).span + 1;
  else
    for (int axis = 0; axis < tensor->rank; axis++) tensor->strides[axis] *= length;
  tensor->shape[tensor->rank] = length;
  tensor->strides[tensor->rank++] = stride;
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

void trial_place(trial *self, int slot, ref_type type, const layout *place, int row_axes,
                 int64_t length) {
  trial_release(self, slot);
  ref_tensor tensor = shaped(type, place);
  for (int axis = 0; axis < row_axes; axis++) add_row_axis(&tensor, place->rows, length);
  *(ref_tensor *)trial_tensor(self, slot) = placed(self, slot, tensor, place->byte_offset);
}

void trial_cut_into_windows(trial *self, int slot, int axis, bool backwards) {
  const ref_tensor before = *trial_tensor(self, slot);
  const size_t size = ref_type_size(before.type), count = (size_t)before.shape[axis];
  ref_tensor cut = before;
  int64_t inner = 1;
  for (int other = cut.rank - 1; other >= 0; other--) {
    cut.strides[other] = inner;
    if (other != axis) inner *= cut.shape[other];
  }
  const size_t window = LEAST_GUARD + aligned((size_t)inner * size) + LEAST_GUARD;
  cut.has_strides = true;
  cut.strides[axis] = (int64_t)(window / size) * (backwards ? -1 : 1);
  cut.byte_offset = LEAST_GUARD + (backwards ? (count - 1) * window : 0);
  cut.memory = memset(must_reallocate(NULL, count * window), GUARD_BYTE, count * window);
  for (int64_t number = 0; number < ref_element_count(&cut); number++) {
    int64_t at[REF_MAX_RANK];
    ref_coordinates(&cut, number, at);
    ref_store(&cut, at, ref_load(&before, at));
  }
  trial_release(self, slot);
  self->bytes[slot] = count * window;
  *(ref_tensor *)trial_tensor(self, slot) = cut;
}

bool is_guard(const unsigned char *bytes, size_t size) {
  while (size && bytes[size - 1] == GUARD_BYTE) size--;
  return size == 0;
}

static unsigned char *copy_of(const trial *self, int slot) {
  const size_t bytes = self->bytes[slot];
  if (!bytes) return NULL;
  return memcpy(must_reallocate(NULL, bytes), trial_tensor(self, slot)->memory, bytes);
}

expected_memory trial_expected(const trial *self) {
  ref_request request = self->model;
  request.out.memory = copy_of(self, SLOT_OUT);
  request.state.memory = copy_of(self, SLOT_STATE);
  generators[self->subject.op->generator].fill(&request);
  return (expected_memory){request.out.memory, request.state.memory};
}

void expected_free(expected_memory *self) {
  free(self->out);
  free(self->state);
  *self = (expected_memory){0};
}
