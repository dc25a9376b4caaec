// The signature of a PyTorch call: all that the Python code's reading of it depends on. Types count
// as well as values, since to a dict 1, 1.0 and True are one key.
#include "fast.h"

// The places of signature's arguments.
enum { TENSOR_TYPES, OPTION_TYPES, NAME, KEY, SHAPE, PARAMS, OPTIONS, ARGUMENT_COUNT };

// What each entry starts with.
enum { ABSENT, REAL, INTEGER, TEXT, NO, YES, EXTENTS, KEY_OBJECT, TENSOR, OBJECT };

enum { MOST_WORDS = 256 };

typedef struct description {
  PyObject *tensor_types;
  int count;
  int64_t words[MOST_WORDS];
} description;

static PyObject *requires_grad_name, *is_neg_name;

// Like the readers of fast.h, each of these returns false for what it does not know.
static bool add_words(const void *words, int count, description *result) {
  if (count < 0 || count > MOST_WORDS - result->count) return false;
  memcpy(&result->words[result->count], words, (size_t)count * sizeof(int64_t));
  result->count += count;
  return true;
}

static bool add_word(int64_t word, description *result) {
  return add_words(&word, 1, result);
}

static bool has_type_in(PyObject *object, PyObject *types) {
  for (Py_ssize_t i = 0; i < Py_SIZE(types); i++)
    if (PyTuple_GetItem(types, i) == (PyObject *)Py_TYPE(object)) return true;
  return false;
}

// It takes over the reference. 0, 1, or -1 for anything but a bool.
static int truth_of(PyObject *answer) {
  const int truth = answer && PyBool_Check(answer) ? answer == Py_True : -1;
  Py_XDECREF(answer);
  return truth;
}

// DLPack tells neither that a tensor requires grad, nor that it is a negated view. Asking takes
// time, and a tensor of a key's dtype can be neither.
static bool add_tensor(PyObject *object, description *result) {
  array_view view;
  if (!has_type_in(object, result->tensor_types) || !describe_exchanged(object, &view))
    return false;
  const DLTensor *tensor = &view.tensor;
  const dlrand_type type = dlrand_type_of(tensor->dtype);
  const bool is_key = type == DLRAND_UINT64 || type == DLRAND_UINT32;
  if (!is_key && truth_of(PyObject_CallMethodObjArgs(object, is_neg_name, NULL))) return false;
  const int requires_grad = is_key ? 0 : truth_of(PyObject_GetAttr(object, requires_grad_name));
  const int64_t head[] = {
      TENSOR,      requires_grad, type, tensor->device.device_type, tensor->device.device_id,
      tensor->ndim};
  return requires_grad >= 0 && type != DLRAND_TYPE_COUNT &&
         add_words(head, sizeof head / sizeof *head, result) &&
         add_words(view.shape, tensor->ndim, result) &&
         add_words(view.strides, tensor->ndim, result);
}

static bool add_key(PyObject *key, description *result) {
  if (key == Py_None) return add_word(ABSENT, result);
  if (!Py_IS_TYPE(key, key_type)) return add_tensor(key, result);
  const dlrand_key *value = &((key_object *)key)->key;
  const int name_bytes = sizeof value->generator;
  return add_word(KEY_OBJECT, result) && add_words(value->generator, name_bytes / 8, result);
}

// Only a permutation's output depends on the value of a scalar.
static bool add_param(PyObject *param, const dlrand_op_info *op, description *result) {
  int64_t integer = 0;
  if (param == Py_None) return add_word(ABSENT, result);
  if (PyFloat_CheckExact(param)) return add_word(REAL, result);
  if (PyBytes_CheckExact(param)) return add_word(TEXT, result);
  if (PyBool_Check(param)) return add_word(param == Py_True ? YES : NO, result);
  if (!read_int64(param, &integer)) return add_tensor(param, result);
  return add_word(INTEGER, result) &&
         (op->op != DLRAND_OP_PERMUTATION || add_word(integer, result));
}

static bool add_extents(PyObject *extents, bool with_values, description *result) {
  if (extents == Py_None) return add_word(ABSENT, result);
  int64_t entries[DLRAND_MAX_RANK];
  const int count = read_integers(extents, entries);
  return count >= 0 && add_word(PyLong_CheckExact(extents) ? INTEGER : EXTENTS, result) &&
         add_word(count, result) && (!with_values || add_words(entries, count, result));
}

static bool add_option(PyObject *name, PyObject *value, description *result) {
  if (PyBool_Check(value)) return add_word(value == Py_True ? YES : NO, result);
  if (has_type_in(value, result->tensor_types)) return add_tensor(value, result);
  return add_extents(value, PyUnicode_CompareWithASCIIString(name, "offset") != 0, result);
}

// `parts` gets each option's name, and its value if that is of one of the types, or else None.
static bool add_options(PyObject *options, PyObject *types, PyObject *parts, description *result) {
  PyObject *name = NULL, *value = NULL;
  for (Py_ssize_t position = 0, place = 2; PyDict_Next(options, &position, &name, &value);) {
    const bool is_kept = has_type_in(value, types);
    if (!PyUnicode_CheckExact(name) ||
        !(is_kept ? add_word(OBJECT, result) : add_option(name, value, result)) ||
        PyTuple_SetItem(parts, place++, Py_NewRef(name)) ||
        PyTuple_SetItem(parts, place++, Py_NewRef(is_kept ? value : Py_None)))
      return false;
  }
  return true;
}

static bool describe_call(PyObject *const *arguments, PyObject *parts) {
  description result;
  result.tensor_types = arguments[TENSOR_TYPES];
  result.count = 0;
  const dlrand_op_info *op = op_named(arguments[NAME]);
  if (!op || !add_key(arguments[KEY], &result) || !add_extents(arguments[SHAPE], true, &result))
    return false;
  for (Py_ssize_t i = 0; i < Py_SIZE(arguments[PARAMS]); i++)
    if (!add_param(PyTuple_GetItem(arguments[PARAMS], i), op, &result)) return false;
  if (!add_options(arguments[OPTIONS], arguments[OPTION_TYPES], parts, &result)) return false;
  PyObject *words = PyBytes_FromStringAndSize((const char *)result.words,
                                              result.count * (Py_ssize_t)sizeof(int64_t));
  return words && !PyTuple_SetItem(parts, 0, words) &&
         !PyTuple_SetItem(parts, 1, Py_NewRef(arguments[NAME]));
}

static PyObject *signature(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                           Py_ssize_t count) {
  if (count != ARGUMENT_COUNT || !PyTuple_CheckExact(arguments[TENSOR_TYPES]) ||
      !PyTuple_CheckExact(arguments[OPTION_TYPES]))
    return PyErr_Format(PyExc_TypeError, "signature takes two tuples of types, and a call");
  if (!PyTuple_CheckExact(arguments[PARAMS]) || !PyDict_CheckExact(arguments[OPTIONS]))
    return Py_NewRef(Py_None);
  PyObject *parts = PyTuple_New(2 + 2 * PyDict_Size(arguments[OPTIONS]));
  if (!parts || describe_call(arguments, parts)) return parts;
  PyErr_Clear();
  Py_DECREF(parts);
  return Py_NewRef(Py_None);
}

int prepare_signatures(void) {
  requires_grad_name = PyUnicode_InternFromString("requires_grad");
  is_neg_name = requires_grad_name ? PyUnicode_InternFromString("is_neg") : NULL;
  return is_neg_name ? 0 : -1;
}

PyMethodDef signature_functions[] = {{"signature", AS_METHOD(signature), METH_FASTCALL, NULL}, {0}};
