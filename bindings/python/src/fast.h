// Reading the arguments of a fast path. Each reader returns false for what it does not know,
// perhaps with an exception, which its caller clears.
#pragma once

#include "call.h"

// Below this many elements, handing the GIL over can cost far more than the fill.
enum { FEW_ELEMENTS = 1024 };

// An array's layout is copied, since another thread may reshape it.
typedef struct array_view {
  DLTensor tensor;
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
} array_view;

typedef struct shard {
  int64_t global_shape[DLRAND_MAX_RANK], offset[DLRAND_MAX_RANK];
} shard;

// NULL if there is none.
const dlrand_op_info *op_named(PyObject *name);

// A tensor with memory, by DLPack's exchange API.
bool describe_exchanged(PyObject *object, array_view *result);

static inline bool begin_call(PyObject *name, const array_view *out, call *draw) {
  *draw =
      (call){.op = op_named(name), .out = &out->tensor, .options = {.size = sizeof draw->options}};
  return draw->op;
}

static inline bool is_small(const call *draw) {
  return draw->op->family != DLRAND_FAMILY_ROW_OP && dlrand_element_count(draw->out) < FEW_ELEMENTS;
}

// A built-in int that fits.
static inline bool read_int64(PyObject *object, int64_t *result) {
  if (!PyLong_CheckExact(object)) return false;
  int overflow = 0;
  *result = PyLong_AsLongLongAndOverflow(object, &overflow);
  return !overflow;
}

static inline bool read_scalar(PyObject *object, uint32_t place, call *draw) {
  const dlrand_kind_info *kind = dlrand_param_kind(draw->op, place);
  dlrand_param *param = &draw->params[place];
  int64_t integer = object == Py_True;
  if (object == Py_None) {
    *param = dlrand_none();
    return is_optional(draw->op, place);
  }
  if (PyFloat_CheckExact(object) && kind->accepts == DLRAND_REAL_PARAM)
    *param = dlrand_real(PyFloat_AsDouble(object));
  else if (read_int64(object, &integer) || PyBool_Check(object))
    *param = dlrand_int(integer);
  else if (kind->accepts == DLRAND_STRING_PARAM && PyBytes_CheckExact(object) &&
           Py_SIZE(object) <= UINT32_MAX)
    *param = dlrand_string(PyBytes_AsString(object), (uint32_t)Py_SIZE(object));
  else
    return false;
  return kind->forms & DLRAND_AS_SCALAR;
}

// Reads a tuple or a list of integers, or one integer. Returns their count, or -1.
static inline int read_integers(PyObject *object, int64_t *entries) {
  if (read_int64(object, entries)) return 1;
  const bool is_list = PyList_CheckExact(object);
  if ((!is_list && !PyTuple_Check(object)) || Py_SIZE(object) > DLRAND_MAX_RANK) return -1;
  for (Py_ssize_t i = 0; i < Py_SIZE(object); i++)
    if (!read_int64(is_list ? PyList_GetItem(object, i) : PyTuple_GetItem(object, i), &entries[i]))
      return -1;
  return (int)Py_SIZE(object);
}

// After the output and the keys. `whole` and `offset` are NULL if they are left out.
static inline bool read_shard(PyObject *whole, PyObject *offset, shard *box, call *draw) {
  if (!whole) return !offset;
  dlrand_options *options = &draw->options;
  const int batch_rank = options->key_batch ? options->key_batch->ndim - 1 : 0;
  options->shard_rank = draw->out->ndim - draw->op->event_rank - batch_rank;
  options->global_shape = box->global_shape;
  options->offset = offset ? box->offset : NULL;
  return options->shard_rank >= 0 &&
         read_integers(whole, box->global_shape) == options->shard_rank &&
         (!offset || read_integers(offset, box->offset) == options->shard_rank);
}
