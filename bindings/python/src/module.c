// dlrand._core: the module itself, which also exports the op table and the XLA handlers.
#include "call.h"

#include "../../xla/cuda_handler.h"

dlrand_context *context;

static const char *role_of(const dlrand_op_info *op, dlrand_kind kind) {
  if (kind == DLRAND_KIND_INPUT || kind == DLRAND_KIND_FLOAT32_INPUT) return "input";
  const dlrand_param_class accepts = dlrand_describe_kind(kind)->accepts;
  if (accepts == DLRAND_INTEGER_PARAM) return op->writes_keys ? "word" : "integer";
  return accepts == DLRAND_STRING_PARAM ? "text" : "real";
}

// The fields of `Param` in _ops.py.
static PyObject *describe_param(const dlrand_op_info *op, uint32_t place) {
  const dlrand_kind kind = op->params[place].kind;
  const dlrand_kind_info *info = dlrand_describe_kind(kind);
  return Py_BuildValue("sszNNi", op->params[place].name, role_of(op, kind),
                       kind == DLRAND_KIND_FLOAT32_INPUT ? "float32" : NULL,
                       PyBool_FromLong(info->forms & DLRAND_AS_SCALAR),
                       PyBool_FromLong(is_optional(op, place)), info->event_rank);
}

static PyObject *describe_op(PyObject *Py_UNUSED(module), PyObject *argument) {
  uint64_t code = 0;
  if (!to_word(argument, &code)) return NULL;
  const dlrand_op_info *op = dlrand_describe_op((uint32_t)code);
  if (!op) return Py_NewRef(Py_None);
  PyObject *params = PyTuple_New(op->param_count);
  for (uint32_t i = 0; params && i < op->param_count; i++) {
    PyObject *param = describe_param(op, i);
    if (!param || PyTuple_SetItem(params, i, param) < 0) Py_CLEAR(params);
  }
  return Py_BuildValue("sNssiiNiN", op->name, params, dlrand_types_text(op->types).text,
                       dlrand_type_name(op->default_type), op->event_rank, op->family,
                       PyBool_FromLong(op->writes_keys), op->components,
                       PyBool_FromLong(op->keyless));
}

static void *handle_xla(xla_frame *frame) {
  return handle_xla_call(context, frame, NULL);
}

static void *handle_cuda(xla_frame *frame) {
  return handle_xla_cuda_call(context, frame, 0);
}

static void *handle_cuda_launch(xla_frame *frame) {
  return handle_xla_cuda_call(context, frame, XLA_COMMAND_BUFFER_COMPATIBLE);
}

static int add_handler(PyObject *module, const char *name, void *handler(xla_frame *frame)) {
  PyObject *capsule = PyCapsule_New(__extension__(void *) handler, NULL, NULL);
  const int status = PyModule_AddObjectRef(module, name, capsule);
  Py_XDECREF(capsule);
  return status;
}

static PyMethodDef functions[] = {{"describe_op", describe_op, METH_O, NULL}, {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "dlrand._core", .m_size = -1,
                                 .m_methods = functions};

static bool open_context(void) {
  const dlrand_config config = {.size = sizeof config, .warn = keep_warning};
  dlrand_error error = DLRAND_ERROR_INIT;
  return context || !failed(dlrand_open(&config, &context, &error), &error);
}

// Like the context, a type lasts as long as the process. NULL with an exception.
static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
  PyTypeObject *type = PyErr_Occurred() ? NULL : (PyTypeObject *)PyType_FromSpec(spec);
  return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

static int add_names(PyObject *module) {
  backend_type = add_type(module, &backend_spec);
  key_type = add_type(module, &key_spec);
  rng_type = add_type(module, &rng_spec);
  tensor_type = add_type(module, &tensor_spec);
  if (!add_type(module, &word_stream_spec)) return -1;
  PyMethodDef *tables[] = {check_functions,     exchange_functions, fast_functions,
                           fill_functions,      key_functions,      rng_functions,
                           signature_functions, tensor_functions,   thread_functions};
  for (size_t i = 0; i < sizeof tables / sizeof(void *); i++)
    if (PyModule_AddFunctions(module, tables[i])) return -1;
  if (add_handler(module, "xla_handler", handle_xla) ||
      add_handler(module, "xla_cuda_handler", handle_cuda) ||
      add_handler(module, "xla_cuda_launch_handler", handle_cuda_launch))
    return -1;
  return PyModule_AddStringConstant(module, "version", dlrand_version());
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
  PyObject *module = PyModule_Create(&definition);
  if (module && (add_errors(module) || !open_context() || prepare_exchange() ||
                 prepare_fast_path() || prepare_signatures() || add_names(module)))
    Py_CLEAR(module);
  return module;
}
