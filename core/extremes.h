// Scanning host tensors, a line at a time.
#ifndef DLRAND_CORE_EXTREMES_H
#define DLRAND_CORE_EXTREMES_H

#include <dlrand/tensor.h>

typedef struct tensor_line {
  const char *first;
  int64_t length, byte_step;
  DLDataType dtype;
} tensor_line;

// The elements' bits. A NaN lies beyond the infinity of its sign.
typedef struct extremes {
  uint64_t least, greatest;
} extremes;

// The element at a row-major position over the `rank` axes of `shape`, to which the tensor
// broadcasts but for its last `events` axes.
const char *dlrand_element_at(const DLTensor *tensor, int events, const int64_t *shape, int rank,
                              uint64_t position);

// These two take an integer or float dtype, and at least one element.
extremes dlrand_line_extremes(tensor_line line);
extremes dlrand_tensor_extremes(const DLTensor *tensor);

#endif
