// Walking strided host tensors together, a line at a time and in row-major order.
#pragma once

#include <dlrand/ops.h>

// A tensor with a shape and strides of its own, to edit. It points into itself, so it cannot be
// copied.
typedef struct tensor_view {
  DLTensor tensor;
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
} tensor_view;

void dlrand_view(const DLTensor *tensor, tensor_view *view);

enum { WALKED = DLRAND_TENSOR_SLOTS };

typedef struct line_walk {
  int64_t length;
  char *first[WALKED];  // Of each tensor's line.
  int64_t step[WALKED]; // In bytes.
  int rank;             // Of the axes outside a line, which are listed from the innermost.
  int64_t extents[DLRAND_MAX_RANK], index[DLRAND_MAX_RANK], steps[DLRAND_MAX_RANK][WALKED];
} line_walk;

// Starts at the first line of a shape that is not empty. Each tensor broadcasts to it, or is NULL.
// Axes along which all step evenly are joined.
void dlrand_start_lines(line_walk *walk, const int64_t *shape, int rank,
                        const DLTensor *const tensors[WALKED]);

// False after the last line.
bool dlrand_next_line(line_walk *walk);

// The index of a row-major position in `shape`, such as "(1, 2)".
dlrand_text dlrand_index_text(const int64_t *shape, int rank, uint64_t position);

// `from` has the dtype of `to`, and broadcasts to it.
void dlrand_copy_elements(const DLTensor *to, const DLTensor *from);
