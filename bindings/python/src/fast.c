// The fast path, which serves the commonest draws without Python code: one key or an Rng, built-in
// scalars, and as the output and a fused op's input either dense NumPy arrays, or tensors on the
// host or on one GPU that DLPack's exchange API describes. Any other call, or one that looks wrong,
// is left to the general path, which explains.
#include "call.h"
#include "ndarray.h"

// Below this many elements, handing the GIL over can cost far more than the fill.
enum { FEW_ELEMENTS = 1024 };

// `samplers` maps an op's name to its code and its default dtype, or None if NumPy lacks that.
static PyObject *samplers, *make_array, *make_array_like, *no_axes, *exchange_api_name;

enum { OUT, DTYPE, GLOBAL_SHAPE, OFFSET, CHECK, OPTION_COUNT };
static PyObject *option_names[OPTION_COUNT];

// An array's layout is copied, since another thread may reshape it.
typedef struct array_view {
  DLTensor tensor;
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
} array_view;

typedef struct fast_call {
  call draw;
  PyObject *given[OPTION_COUNT]; // NULL for one that is left out.
  PyObject *input;               // NULL unless the op is fused.
  PyObject *addend;              // NULL unless the op has a second input.
  array_view x, y, out, words;
  int64_t global_shape[DLRAND_MAX_RANK], offset[DLRAND_MAX_RANK];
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

// NULL, perhaps with an exception, if its type has none.
static const DLPackExchangeAPI *exchange_table_of(PyObject *object) {
  PyObject *capsule = PyObject_GetAttr((PyObject *)Py_TYPE(object), exchange_api_name);
  const DLPackExchangeAPI *table = capsule ? exchange_table(capsule) : NULL;
  Py_XDECREF(capsule);
  return table;
}

// A tensor of one of those types. Returns false, perhaps with an exception.
static bool describe_exchanged(PyObject *object, uint32_t types, array_view *result) {
  const DLPackExchangeAPI *table = exchange_table_of(object);
  DLTensor *tensor = &result->tensor;
  if (!table || !table->dltensor_from_py_object_no_sync ||
      table->dltensor_from_py_object_no_sync(object, tensor) || !tensor->data ||
      tensor->ndim > DLRAND_MAX_RANK || !dlrand_type_in(dlrand_type_of(tensor->dtype), types))
    return false;
  // The producer's layout lasts only until Python code next runs.
  for (int axis = 0; axis < tensor->ndim; axis++) {
    result->shape[axis] = tensor->shape[axis];
    result->strides[axis] = tensor->strides[axis];
  }
  tensor->shape = result->shape;
  tensor->strides = result->strides;
  return true;
}

// The caller describes the inputs.
static bool read_params(PyObject *params, fast_call *fast) {
  call *draw = &fast->draw;
  if (!PyTuple_CheckExact(params) || Py_SIZE(params) != draw->op->param_count) return false;
  const bool is_fused =
      draw->op->params[0].kind == DLRAND_KIND_INPUT && draw->op->family != DLRAND_FAMILY_ROW_OP;
  fast->input = is_fused ? PyTuple_GetItem(params, 0) : NULL;
  fast->addend = NULL;
  if (is_fused) draw->params[0] = dlrand_tensor(&fast->x.tensor);
  for (uint32_t i = is_fused; i < draw->op->param_count; i++) {
    PyObject *object = PyTuple_GetItem(params, i);
    if (is_fused && draw->op->params[i].kind == DLRAND_KIND_REAL_INPUT) {
      fast->addend = object;
      draw->params[i] = dlrand_tensor(&fast->y.tensor);
      continue;
    }
    const dlrand_kind_info *kind = dlrand_param_kind(draw->op, i);
    int overflow = 0;
    if (PyFloat_CheckExact(object) && kind->accepts == DLRAND_REAL_PARAM)
      draw->params[i] = dlrand_real(PyFloat_AsDouble(object));
    else if (PyLong_CheckExact(object))
      draw->params[i] = dlrand_int(PyLong_AsLongLongAndOverflow(object, &overflow));
    else if (object == Py_None && is_optional(draw->op, i))
      draw->params[i] = dlrand_none();
    else if (kind->accepts == DLRAND_STRING_PARAM && PyBytes_CheckExact(object) &&
             Py_SIZE(object) <= UINT32_MAX)
      draw->params[i] = dlrand_string(PyBytes_AsString(object), (uint32_t)Py_SIZE(object));
    else
      return false;
    if (overflow || !(kind->forms & DLRAND_AS_SCALAR)) return false;
  }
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
static PyObject *find_output(const fast_call *fast, PyObject *shape, PyObject *default_dtype) {
  PyObject *out = fast->given[OUT], *dtype = fast->given[DTYPE];
  if (out) return shape == Py_None && !dtype ? Py_NewRef(out) : NULL;
  if (fast->input)
    return shape == Py_None && !dtype
               ? PyObject_CallFunctionObjArgs(make_array_like, fast->input, NULL)
               : NULL;
  if (!is_builtin_shape(shape) ||
      (shape == Py_None && fast->draw.op->family == DLRAND_FAMILY_ROW_OP))
    return NULL;
  return PyObject_CallFunctionObjArgs(make_array, shape == Py_None ? no_axes : shape,
                                      dtype ? dtype : default_dtype, NULL);
}

// Whether it is a tuple of `rank` integers, or for one axis an integer.
static bool read_run_list(PyObject *object, int rank, int64_t *entries) {
  const bool is_tuple = PyTuple_CheckExact(object);
  if (rank != (is_tuple ? Py_SIZE(object) : 1)) return false;
  int overflow = 0;
  for (int i = 0; i < rank && !overflow; i++) {
    PyObject *entry = is_tuple ? PyTuple_GetItem(object, i) : object;
    if (!PyLong_CheckExact(entry)) return false;
    entries[i] = PyLong_AsLongLongAndOverflow(entry, &overflow);
  }
  return !overflow;
}

static bool read_shard(fast_call *fast) {
  PyObject *whole = fast->given[GLOBAL_SHAPE], *offset = fast->given[OFFSET];
  if (!whole) return !offset;
  dlrand_options *options = &fast->draw.options;
  options->shard_rank = fast->out.tensor.ndim - fast->draw.op->event_rank;
  options->global_shape = fast->global_shape;
  options->offset = offset ? fast->offset : NULL;
  return read_run_list(whole, options->shard_rank, fast->global_shape) &&
         (!offset || read_run_list(offset, options->shard_rank, fast->offset));
}

// Returns the op's entry in `samplers`, or NULL.
static PyObject *begin_call(PyObject *name, fast_call *fast) {
  PyObject *sampler = PyDict_GetItemWithError(samplers, name);
  if (!sampler) return NULL;
  const uint32_t code = (uint32_t)PyLong_AsLong(PyTuple_GetItem(sampler, 0));
  fast->draw = (call){.op = dlrand_describe_op(code),
                      .out = &fast->out.tensor,
                      .options = {.size = sizeof fast->draw.options}};
  return fast->draw.op ? sampler : NULL;
}

static uint32_t output_types(const fast_call *fast) {
  return fast->input ? 1U << dlrand_type_of(fast->x.tensor.dtype) : fast->draw.op->types;
}

static bool is_small(const call *draw) {
  return draw->op->family != DLRAND_FAMILY_ROW_OP && dlrand_element_count(draw->out) < FEW_ELEMENTS;
}

// The arguments are (name, key, shape, params, options). Returns the output, or NULL.
static PyObject *read_call(PyObject *const *arguments, fast_call *fast) {
  PyObject *sampler = begin_call(arguments[0], fast);
  call *draw = &fast->draw;
  if (!sampler || !read_source(arguments[1], draw) || !read_params(arguments[3], fast) ||
      fast->addend || (fast->input && !describe(fast->input, 0, draw->op->types, &fast->x)) ||
      !read_options(arguments[4], fast->given))
    return NULL;
  if (fast->given[CHECK] == Py_False) draw->options.check_flags = DLRAND_NO_CHECK;
  PyObject *out = find_output(fast, arguments[2], PyTuple_GetItem(sampler, 1));
  if (out &&
      !(describe(out, NPY_ARRAY_WRITEABLE, output_types(fast), &fast->out) && read_shard(fast)))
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

// Words on a device stay there, as a batch with no axes.
static bool read_key_words(PyObject *object, dlrand_key *key, fast_call *fast) {
  const DLTensor *words = &fast->words.tensor;
  if (!describe_exchanged(object, 1U << DLRAND_UINT64, &fast->words) || words->ndim != 1 ||
      words->shape[0] != 2 || words->strides[0] != 1)
    return false;
  *key = (dlrand_key){.generator = "philox", .word_bits = 64, .word_count = 2};
  fast->draw.key = key;
  if (words->device.device_type == kDLCPU)
    memcpy(&key->words, (char *)words->data + words->byte_offset, 2 * sizeof(uint64_t));
  else
    fast->draw.options.key_batch = words;
  return true;
}

static bool is_beside(const DLTensor *tensor, const DLTensor *out) {
  return tensor->device.device_type == out->device.device_type &&
         tensor->device.device_id == out->device.device_id;
}

static bool is_on_one_device(const fast_call *fast) {
  const DLTensor *out = fast->draw.out, *keys = fast->draw.options.key_batch;
  return (!keys || is_beside(keys, out)) && (!fast->input || is_beside(&fast->x.tensor, out)) &&
         (!fast->addend || is_beside(&fast->y.tensor, out));
}

// On the producer's current stream. The general path says best why a capture refuses a call, and it
// has the scratch that a row op may need.
static PyObject *fill_on_gpu(PyObject *out, call *draw) {
  const DLDevice device = draw->out->device;
  if (device.device_type != kDLCUDA || draw->op->family == DLRAND_FAMILY_ROW_OP)
    return Py_NewRef(Py_False);
  if (exchange_table_of(out)->current_work_stream(kDLCUDA, device.device_id, &draw->options.stream))
    return NULL;
  if (run(draw, false)) return Py_NewRef(Py_True);
  if (!PyErr_ExceptionMatches(PyExc_ValueError)) return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_False);
}

// Returns false with an exception.
static bool limit_threads(PyObject *count_threads, call *draw) {
  PyObject *threads = PyObject_CallNoArgs(count_threads);
  const backend_object *limited = threads ? limited_backend(threads) : NULL;
  Py_XDECREF(threads);
  draw->options.backend = limited ? limited->backend : NULL;
  return limited;
}

static PyObject *fill_exchanged(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                Py_ssize_t count) {
  if (count != 6) return PyErr_Format(PyExc_TypeError, "fill_exchanged takes 6 arguments");
  fast_call fast;
  call *draw = &fast.draw;
  dlrand_key key;
  if (!begin_call(arguments[0], &fast) ||
      !(read_source(arguments[1], draw) || read_key_words(arguments[1], &key, &fast)) ||
      !read_params(arguments[3], &fast) ||
      (fast.input && !describe_exchanged(fast.input, draw->op->types, &fast.x)) ||
      (fast.addend && !describe_exchanged(fast.addend, DLRAND_FLOAT_TYPES, &fast.y)) ||
      !describe_exchanged(arguments[2], output_types(&fast), &fast.out) ||
      !is_on_one_device(&fast)) {
    PyErr_Clear();
    return Py_NewRef(Py_False);
  }
  if (arguments[4] == Py_True) draw->options.check_flags = DLRAND_REPLAY;
  if (draw->out->device.device_type != kDLCPU) return fill_on_gpu(arguments[2], draw);
  const bool needs_no_threads = is_small(draw);
  if (!needs_no_threads && !limit_threads(arguments[5], draw)) return NULL;
  return run(draw, draw->key && needs_no_threads) ? Py_NewRef(Py_True) : NULL;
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
  exchange_api_name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  samplers = exchange_api_name ? PyDict_New() : NULL;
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

PyMethodDef fast_functions[] = {{"draw_or", AS_METHOD(draw_or), METH_FASTCALL, NULL},
                                {"fill_exchanged", AS_METHOD(fill_exchanged), METH_FASTCALL, NULL},
                                {0}};
