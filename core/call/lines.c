#include "lines.h"

#include <string.h>

void dlrand_view(const DLTensor *tensor, tensor_view *view) {
  for (int axis = 0; axis < tensor->ndim; axis++) {
    view->shape[axis] = tensor->shape[axis];
    view->strides[axis] = dlrand_stride(tensor, axis);
  }
  view->tensor = *tensor;
  view->tensor.shape = view->shape;
  view->tensor.strides = view->strides;
}

static bool continues(const int64_t *inner, int64_t extent, const int64_t *outer) {
  for (int i = 0; i < WALKED; i++)
    if (outer[i] != inner[i] * extent) return false;
  return true;
}

void dlrand_start_lines(line_walk *walk, const int64_t *shape, int rank,
                        const DLTensor *const tensors[WALKED]) {
  walk->length = 1;
  walk->rank = 0;
  for (int i = 0; i < WALKED; i++) {
    walk->first[i] = tensors[i] ? dlrand_first_element(tensors[i]) : NULL;
    walk->step[i] = 0;
  }
  int64_t *extent = &walk->length, *steps = walk->step; // Of the outermost axis so far.
  for (int axis = rank - 1; axis >= 0; axis--) {
    if (shape[axis] == 1) continue;
    int64_t own[WALKED];
    for (int i = 0; i < WALKED; i++)
      own[i] = tensors[i] ? dlrand_byte_stride(tensors[i], axis - rank + tensors[i]->ndim) : 0;
    if (*extent > 1 && continues(steps, *extent, own)) {
      *extent *= shape[axis];
      continue;
    }
    if (*extent > 1) {
      walk->index[walk->rank] = 0;
      extent = &walk->extents[walk->rank];
      steps = walk->steps[walk->rank++];
    }
    *extent = shape[axis];
    memcpy(steps, own, sizeof own);
  }
}

bool dlrand_next_line(line_walk *walk) {
  for (int axis = 0; axis < walk->rank; axis++) {
    const bool wraps = walk->index[axis] + 1 == walk->extents[axis];
    const int64_t moved = wraps ? -walk->index[axis] : 1;
    walk->index[axis] += moved;
    for (int i = 0; i < WALKED; i++)
      if (walk->first[i]) walk->first[i] += moved * walk->steps[axis][i];
    if (!wraps) return true;
  }
  return false;
}

dlrand_text dlrand_index_text(const int64_t *shape, int rank, uint64_t position) {
  int64_t index[DLRAND_MAX_RANK];
  for (int axis = rank - 1; axis >= 0; position /= (uint64_t)shape[axis--])
    index[axis] = (int64_t)(position % (uint64_t)shape[axis]);
  return dlrand_list_text(index, rank);
}

void dlrand_copy_elements(const DLTensor *to, const DLTensor *from) {
  const int64_t bytes = dlrand_element_bytes(to);
  line_walk walk;
  dlrand_start_lines(&walk, to->shape, to->ndim, (const DLTensor *[WALKED]){to, from});
  const int64_t run = walk.step[0] == bytes && walk.step[1] == bytes ? walk.length : 1;
  do {
    for (int64_t i = 0; i < walk.length; i += run)
      memcpy(walk.first[0] + i * walk.step[0], walk.first[1] + i * walk.step[1],
             (size_t)(run * bytes));
  } while (dlrand_next_line(&walk));
}
