// A DLTensor that keeps its memory alive.
#ifndef DLRAND_PYTHON_TENSOR_H
#define DLRAND_PYTHON_TENSOR_H

#include "module.h"

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1 || DLPACK_MINOR_VERSION < 3
#error "The Python binding needs DLPack 1.3 or later; set DLPACK_1_INCLUDE_DIR."
#endif

// It points into itself, so it cannot be copied.
typedef struct described_buffer {
  DLTensor view;
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
  Py_buffer buffer;
} described_buffer;

typedef struct tensor_object {
  PyObject_HEAD
  described_buffer memory;
  uint64_t flags;  // DLPack's.
  bool is_phantom; // Its address leads nowhere, so it is only for a call that prepares.
  // Besides the buffer, at most one of these owns the memory.
  DLManagedTensor *legacy;
  DLManagedTensorVersioned *versioned;
  backend_object *allocator;
} tensor_object;
extern PyTypeObject tensor_type;

// With the dtype, device and shape of `like`, dense, and with no memory yet.
tensor_object *new_tensor(const DLTensor *like);

// Describes a tensor in host memory by DLPack's exchange API. The view lasts only until Python code
// next runs. Returns false, perhaps with an exception.
bool view_exchanged(PyObject *object, DLTensor *view);

// Frees what a backend allocated for a tensor.
void release_on_device(const backend_object *allocator, void *data);

#endif
