// The fast path for NumPy, which serves the commonest draws without Python code: one key or an Rng,
// built-in scalars, and dense arrays as the output and a fused op's input. Any other call, or one
// that looks wrong, is left to the general path, which explains.
#include "fast.h"
#include "ndarray.h"

// `samplers` maps an op's name to its code and its default dtype, or None if NumPy lacks that.
static PyObject *samplers, *make_array, *make_array_like, *no_axes;

enum { OUT, DTYPE, GLOBAL_SHAPE, OFFSET, CHECK, OPTION_COUNT };
static PyObject *option_names[OPTION_COUNT];

typedef struct fast_call {
  call draw;
  PyObject *given[OPTION_COUNT]; // NULL for one that is left out.
  PyObject *input;               // NULL unless the op is fused.
  array_view x, out;
  shard box;
} fast_call;

static dlrand_type type_of(PyArrayObject *array) {
  const PyArray_Descr *dtype = PyArray_DESCR(array);
  switch (dtype->byteorder == NPY_BIG ? NPY_NOTYPE : dtype->type_num) {
    case NPY_BOOL: return DLRAND_BOOL;
    case NPY_INT8: return DLRAND_INT8;
    case NPY_INT16: return DLRAND_INT16;
    case NPY_INT32: return DLRAND_INT32;
    case NPY_INT64: return DLRAND_INT64;
    case NPY_UINT8: return DLRAND_UINT8;
    case NPY_UINT16: return DLRAND_UINT16;
    case NPY_UINT32: return DLRAND_UINT32;
    case NPY_UINT64: return DLRAND_UINT64;
    case NPY_FLOAT16: return DLRAND_FLOAT16;
    case NPY_FLOAT32: return DLRAND_FLOAT32;
    case NPY_FLOAT64: return DLRAND_FLOAT64;
    default: return DLRAND_TYPE_COUNT;
  }
}

// A dense array with those flags and one of those types.
static bool describe(PyObject *object, int flags, uint32_t types, array_view *result) {
  if (!Py_IS_TYPE(object, array_type)) return false;
  PyArrayObject *array = (PyArrayObject *)object;
  const int rank = PyArray_NDIM(array);
  const dlrand_type type = type_of(array);
  if (warns_on_write(array) || !PyArray_CHKFLAGS(array, NPY_ARRAY_C_CONTIGUOUS | flags) ||
      rank > DLRAND_MAX_RANK || !dlrand_type_in(type, types))
    return false;
  for (int axis = 0; axis < rank; axis++) result->shape[axis] = PyArray_DIM(array, axis);
  result->tensor = dlrand_host_tensor(PyArray_DATA(array), type, rank, result->shape);
  return true;
}

// The caller describes the input.
static bool read_params(PyObject *params, fast_call *fast) {
  call *draw = &fast->draw;
  if (!PyTuple_CheckExact(params) || Py_SIZE(params) != draw->op->param_count) return false;
  const bool is_fused =
      draw->op->params[0].kind == DLRAND_KIND_INPUT && draw->op->family != DLRAND_FAMILY_ROW_OP;
  fast->input = is_fused ? PyTuple_GetItem(params, 0) : NULL;
  if (is_fused) draw->params[0] = dlrand_tensor(&fast->x.tensor);
  for (uint32_t i = is_fused; i < draw->op->param_count; i++)
    if (!read_scalar(PyTuple_GetItem(params, i), i, draw)) return false;
  return true;
}

static bool read_options(PyObject *options, PyObject **given) {
  if (!PyDict_CheckExact(options)) return false;
  for (int i = 0; i < OPTION_COUNT; i++) given[i] = NULL;
  PyObject *name = NULL, *value = NULL;
  for (Py_ssize_t position = 0; PyDict_Next(options, &position, &name, &value);) {
    int i = 0;
    while (i < OPTION_COUNT && option_names[i] != name) i++;
    if (i == OPTION_COUNT || (i == CHECK && !PyBool_Check(value))) return false;
    given[i] = value == Py_None ? NULL : value;
  }
  return true;
}

// NumPy would also take a tensor for a shape.
static bool is_builtin_shape(PyObject *shape) {
  return shape == Py_None || PyLong_CheckExact(shape) || PyTuple_CheckExact(shape) ||
         PyTuple_Check(shape) || PyList_Check(shape);
}

// A new reference to the array to fill, unless the arguments say what it is in two ways.
static PyObject *find_output(const fast_call *fast, PyObject *name, PyObject *shape) {
  PyObject *out = fast->given[OUT], *dtype = fast->given[DTYPE];
  if (out) return shape == Py_None && !dtype ? Py_NewRef(out) : NULL;
  if (fast->input)
    return shape == Py_None && !dtype
               ? PyObject_CallFunctionObjArgs(make_array_like, fast->input, NULL)
               : NULL;
  if (!is_builtin_shape(shape) ||
      (shape == Py_None && fast->draw.op->family == DLRAND_FAMILY_ROW_OP))
    return NULL;
  if (!dtype) dtype = PyTuple_GetItem(PyDict_GetItem(samplers, name), 1);
  return PyObject_CallFunctionObjArgs(make_array, shape == Py_None ? no_axes : shape, dtype, NULL);
}

const dlrand_op_info *op_named(PyObject *name) {
  PyObject *sampler = PyDict_GetItemWithError(samplers, name);
  return sampler ? dlrand_describe_op((uint32_t)PyLong_AsLong(PyTuple_GetItem(sampler, 0))) : NULL;
}

static uint32_t output_types(const fast_call *fast) {
  return fast->input ? 1U << dlrand_type_of(fast->x.tensor.dtype) : fast->draw.op->types;
}

// The arguments are (name, key, shape, params, options). Returns the output, or NULL.
static PyObject *read_call(PyObject *const *arguments, fast_call *fast) {
  call *draw = &fast->draw;
  if (!begin_call(arguments[0], &fast->out, draw) || !read_source(arguments[1], draw) ||
      !read_params(arguments[3], fast) ||
      (fast->input && !describe(fast->input, 0, draw->op->types, &fast->x)) ||
      !read_options(arguments[4], fast->given))
    return NULL;
  if (fast->given[CHECK] == Py_False) draw->options.check_flags = DLRAND_NO_CHECK;
  PyObject *out = find_output(fast, arguments[0], arguments[2]);
  if (out && !(describe(out, NPY_ARRAY_WRITEABLE, output_types(fast), &fast->out) &&
               read_shard(fast->given[GLOBAL_SHAPE], fast->given[OFFSET], &fast->box, draw)))
    Py_CLEAR(out);
  return out;
}

static PyObject *draw_or(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                         Py_ssize_t count) {
  if (count != 6) return PyErr_Format(PyExc_TypeError, "draw_or takes 6 arguments");
  fast_call fast;
  PyObject *out = read_call(arguments + 1, &fast);
  if (!out) {
    PyErr_Clear();
    return PyObject_CallFunctionObjArgs(arguments[0], arguments[1], arguments[2], arguments[3],
                                        arguments[4], arguments[5], NULL);
  }
  if (!run(&fast.draw, fast.draw.key && is_small(&fast.draw))) Py_CLEAR(out);
  return out;
}

static int list_sampler(PyObject *numpy, const dlrand_op_info *op) {
  const uint32_t not_in_numpy = 1U << DLRAND_BFLOAT16 | 1U << DLRAND_FLOAT8_E4M3FN;
  PyObject *dtype =
      dlrand_type_in(op->default_type, not_in_numpy)
          ? Py_NewRef(Py_None)
          : PyObject_CallMethod(numpy, "dtype", "s", dlrand_type_name(op->default_type));
  PyObject *entry = Py_BuildValue("IN", op->op, dtype);
  const int status = entry ? PyDict_SetItemString(samplers, op->name, entry) : -1;
  Py_XDECREF(entry);
  return status;
}

int prepare_fast_path(void) {
  static const char *const names[OPTION_COUNT] = {"out", "dtype", "global_shape", "offset",
                                                  "check"};
  for (int i = 0; i < OPTION_COUNT; i++) {
    option_names[i] = PyUnicode_InternFromString(names[i]);
    if (!option_names[i]) return -1;
  }
  samplers = PyDict_New();
  no_axes = samplers ? PyTuple_New(0) : NULL;
  PyObject *numpy = no_axes ? PyImport_ImportModule("numpy") : NULL;
  array_type = numpy ? (PyTypeObject *)PyObject_GetAttrString(numpy, "ndarray") : NULL;
  make_array = array_type ? PyObject_GetAttrString(numpy, "empty") : NULL;
  make_array_like = make_array ? PyObject_GetAttrString(numpy, "empty_like") : NULL;
  int status = make_array_like ? 0 : -1;
  for (uint32_t op = 1; !status && dlrand_describe_op(op); op++)
    status = list_sampler(numpy, dlrand_describe_op(op));
  Py_XDECREF(numpy);
  return status;
}

PyMethodDef fast_functions[] = {{"draw_or", AS_METHOD(draw_or), METH_FASTCALL, NULL}, {0}};
