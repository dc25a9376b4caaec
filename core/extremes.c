#include "extremes.h"

#include <string.h>

const char *dlrand_element_at(const DLTensor *tensor, int events, const int64_t *shape, int rank,
                              uint64_t position) {
  const char *element = dlrand_first_element(tensor);
  const int lead = rank - (tensor->ndim - events);
  for (int axis = rank - 1; position; position /= (uint64_t)shape[axis--])
    element +=
        (int64_t)(position % (uint64_t)shape[axis]) * dlrand_byte_stride(tensor, axis - lead);
  return element;
}

// Elements are compared as signed integers, once an unsigned one has its top bit flipped and a
// negative float its other bits. That map is its own inverse, and the loop vectorises.
#define DEFINE_SCAN(bits)                                                                          \
  static inline int##bits##_t order##bits(int##bits##_t x, DLDataType dtype) {                     \
    const int##bits##_t top = dtype.code == kDLUInt ? INT##bits##_MIN : 0;                         \
    const int##bits##_t rest = dtype.code > kDLUInt ? INT##bits##_MAX : 0;                         \
    return (int##bits##_t)(x ^ top ^ (x < 0 ? rest : 0));                                          \
  }                                                                                                \
  static inline extremes scan##bits(tensor_line line, int64_t step) {                              \
    int##bits##_t least = INT##bits##_MAX, greatest = INT##bits##_MIN, x = 0;                      \
    for (int64_t i = 0; i < line.length; i++) {                                                    \
      memcpy(&x, line.first + i * step, sizeof x);                                                 \
      x = order##bits(x, line.dtype);                                                              \
      if (x < least) least = x;                                                                    \
      if (x > greatest) greatest = x;                                                              \
    }                                                                                              \
    return (extremes){(uint##bits##_t)order##bits(least, line.dtype),                              \
                      (uint##bits##_t)order##bits(greatest, line.dtype)};                          \
  }
DEFINE_SCAN(8)
DEFINE_SCAN(16)
DEFINE_SCAN(32)
DEFINE_SCAN(64)

extremes dlrand_line_extremes(tensor_line line) {
  const int64_t step = line.byte_step;
  if (!step) line.length = 1;
  switch (line.dtype.bits) {
    case 8: return scan8(line, step);
    case 16: return step == 2 ? scan16(line, 2) : scan16(line, step);
    case 32: return step == 4 ? scan32(line, 4) : scan32(line, step);
    default: return scan64(line, step);
  }
}

extremes dlrand_tensor_extremes(const DLTensor *tensor) {
  // The last axes that step evenly are one line, and an axis that repeats is read once.
  int64_t shape[DLRAND_MAX_RANK];
  tensor_line line = {NULL, 1, 0, tensor->dtype};
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    const int64_t step = dlrand_byte_stride(tensor, axis);
    shape[axis] = step ? tensor->shape[axis] : 1;
    if (line.length == 1) line.byte_step = step;
    if (step != line.length * line.byte_step) continue;
    line.length *= shape[axis];
    shape[axis] = 1;
  }
  uint64_t found[4] = {0};
  const tensor_line candidates = {(const char *)found, 4, sizeof *found, tensor->dtype};
  const uint64_t lines = dlrand_product(shape, tensor->ndim);
  extremes all = {0, 0};
  for (uint64_t position = 0; position < lines; position++) {
    line.first = dlrand_element_at(tensor, 0, shape, tensor->ndim, position);
    const extremes own = dlrand_line_extremes(line);
    memcpy(found, &own, sizeof own);
    memcpy(found + 2, position ? &all : &own, sizeof all);
    all = dlrand_line_extremes(candidates);
  }
  return all;
}
