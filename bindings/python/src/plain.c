// The commonest draws, served without Python code: a Key or an Rng, plain scalars, and a NumPy
// array. A call that is not plain, or looks wrong, is left to the general way, which explains.
#include "call.h"

// Only inline accessors are used, which need no table from NumPy.
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/ndarraytypes.h>

// Below this many elements, handing the GIL over can cost far more than the fill.
enum { FEW_ELEMENTS = 1024 };

// `usual_calls` maps an op's name to its code and its usual dtype.
static PyObject *usual_calls, *array_type, *make_array, *no_axes, *out_name, *dtype_name;

static bool read_scalars(PyObject *params, call *draw) {
  if (!PyTuple_Check(params) || PyTuple_GET_SIZE(params) != draw->op->param_count) return false;
  for (uint32_t i = 0; i < draw->op->param_count; i++) {
    PyObject *object = PyTuple_GET_ITEM(params, i);
    const dlrand_kind_info *kind = dlrand_param_kind(draw->op, i);
    int overflow = 0;
    if (PyFloat_CheckExact(object) && kind->accepts == DLRAND_REAL_PARAM)
      draw->params[i] = dlrand_real(PyFloat_AS_DOUBLE(object));
    else if (PyLong_CheckExact(object))
      draw->params[i] = dlrand_int(PyLong_AsLongLongAndOverflow(object, &overflow));
    else if (kind->accepts == DLRAND_STRING_PARAM && PyBytes_CheckExact(object) &&
             PyBytes_GET_SIZE(object) <= UINT32_MAX)
      draw->params[i] =
          dlrand_string(PyBytes_AS_STRING(object), (uint32_t)PyBytes_GET_SIZE(object));
    else
      return false;
    if (overflow || !(kind->forms & DLRAND_AS_SCALAR)) return false;
  }
  return true;
}

// A new reference to the array to fill, if the only option is that array or its dtype.
static PyObject *find_output(const call *draw, PyObject *shape, PyObject *options,
                             PyObject *dtype) {
  if (!PyDict_Check(options) || PyDict_GET_SIZE(options) > 1) return NULL;
  Py_ssize_t position = 0;
  PyObject *name = NULL, *value = NULL;
  if (PyDict_Next(options, &position, &name, &value)) {
    if (name == out_name && shape == Py_None && (PyObject *)Py_TYPE(value) == array_type)
      return Py_NewRef(value);
    if (name != dtype_name || value == Py_None) return NULL;
    dtype = value;
  }
  if (shape == Py_None && draw->op->family == DLRAND_FAMILY_ROWS) return NULL;
  return PyObject_Vectorcall(make_array, (PyObject *[]){shape == Py_None ? no_axes : shape, dtype},
                             2, NULL);
}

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

// A dense, writable array of a dtype that the op writes. Its shape is copied, since another thread
// may reshape it. The buffer protocol would cost as much as a small draw.
static bool describe(PyArrayObject *array, const call *draw, int64_t *shape, DLTensor *out) {
  const int rank = PyArray_NDIM(array), flags = PyArray_FLAGS(array);
  const dlrand_type type = type_of(array);
  // The sign bit marks a view that NumPy warns against writing.
  if (flags < 0 || !PyArray_CHKFLAGS(array, NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_WRITEABLE) ||
      rank > DLRAND_MAX_RANK || !dlrand_type_in(type, draw->op->types))
    return false;
  for (int axis = 0; axis < rank; axis++) shape[axis] = PyArray_DIM(array, axis);
  *out = dlrand_host_tensor(PyArray_DATA(array), type, rank, shape);
  return true;
}

// The arguments are (name, key, shape, params, options).
static PyObject *read_call(PyObject *const *arguments, call *draw) {
  PyObject *sampler = PyDict_GetItemWithError(usual_calls, arguments[0]);
  if (!sampler) return NULL;
  draw->op = dlrand_describe_op((uint32_t)PyLong_AsLong(PyTuple_GET_ITEM(sampler, 0)));
  if (!read_source(arguments[1], draw) || !read_scalars(arguments[3], draw)) return NULL;
  return find_output(draw, arguments[2], arguments[4], PyTuple_GET_ITEM(sampler, 1));
}

static PyObject *draw_or(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (count != 6) return PyErr_Format(PyExc_TypeError, "draw_or takes 6 arguments");
  call draw = {.options = {.size = sizeof draw.options}};
  PyObject *out = read_call(arguments + 1, &draw);
  int64_t shape[DLRAND_MAX_RANK];
  DLTensor tensor;
  if (out && describe((PyArrayObject *)out, &draw, shape, &tensor)) {
    draw.out = &tensor;
    const bool is_brief = draw.key && draw.op->family != DLRAND_FAMILY_ROWS &&
                          dlrand_element_count(&tensor) < FEW_ELEMENTS;
    if (!run(&draw, is_brief)) Py_CLEAR(out);
    return out;
  }
  Py_XDECREF(out);
  PyErr_Clear();
  return PyObject_Vectorcall(arguments[0], arguments + 1, 5, NULL);
}

static int list_sampler(PyObject *numpy, const dlrand_op_info *op) {
  if (op->usual_type == DLRAND_BFLOAT16) return 0;
  PyObject *entry = Py_BuildValue(
      "IN", op->op, PyObject_CallMethod(numpy, "dtype", "s", dlrand_type_name(op->usual_type)));
  const int status = entry ? PyDict_SetItemString(usual_calls, op->name, entry) : -1;
  Py_XDECREF(entry);
  return status;
}

static int look_up_names(PyObject *numpy) {
  usual_calls = PyDict_New();
  no_axes = usual_calls ? PyTuple_New(0) : NULL;
  out_name = no_axes ? PyUnicode_InternFromString("out") : NULL;
  dtype_name = out_name ? PyUnicode_InternFromString("dtype") : NULL;
  array_type = dtype_name ? PyObject_GetAttrString(numpy, "ndarray") : NULL;
  make_array = array_type ? PyObject_GetAttrString(numpy, "empty") : NULL;
  int status = make_array ? 0 : -1;
  for (uint32_t op = 1; !status && dlrand_describe_op(op); op++)
    status = list_sampler(numpy, dlrand_describe_op(op));
  return status;
}

int add_plain_draws(PyObject *module) {
  static PyMethodDef functions[] = {{"draw_or", AS_METHOD(draw_or), METH_FASTCALL, NULL}, {0}};
  PyObject *numpy = PyImport_ImportModule("numpy");
  const int status = numpy ? look_up_names(numpy) : -1;
  Py_XDECREF(numpy);
  return status ? -1 : PyModule_AddFunctions(module, functions);
}
