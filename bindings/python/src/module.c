// dlrand._core: the module itself, and the op table as Python sees it.
#include "module.h"

#include <dlrand/ops.h>

dlrand_context *context;

static PyObject *describe_param(const dlrand_op_info *op, uint32_t place) {
  const dlrand_kind_info *kind = dlrand_param_kind(op, place);
  const bool has_default = op->op == DLRAND_OP_TRUNCATED_NORMAL && place < 2;
  return Py_BuildValue("sNIi", op->params[place].name,
                       PyBool_FromLong(kind->accepts == DLRAND_INTEGER_PARAM),
                       kind->forms | (has_default ? DLRAND_AS_NONE : 0U), kind->event_rank);
}

static PyObject *describe_op(PyObject *module, PyObject *argument) {
  (void)module;
  uint64_t code = 0;
  if (!to_word(argument, &code)) return NULL;
  const dlrand_op_info *op = dlrand_describe_op((uint32_t)code);
  if (!op) Py_RETURN_NONE;
  PyObject *params = PyTuple_New(op->param_count);
  for (uint32_t i = 0; params && i < op->param_count; i++) {
    PyObject *param = describe_param(op, i);
    if (!param || PyTuple_SetItem(params, i, param) < 0) Py_CLEAR(params);
  }
  return Py_BuildValue("sssiNN", op->name, dlrand_types_text(op->types).text,
                       dlrand_type_name(op->default_type), op->event_rank,
                       PyBool_FromLong(op->family == DLRAND_FAMILY_ROW_OP), params);
}

static PyMethodDef functions[] = {{"describe_op", describe_op, METH_O, NULL}, {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "dlrand._core", .m_size = -1,
                                 .m_methods = functions};

static bool open_context(void) {
  const dlrand_config config = {.size = sizeof config, .warn = keep_warning};
  dlrand_error error = DLRAND_ERROR_INIT;
  return context || !failed(dlrand_open(&config, &context, &error), &error);
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
  PyObject *module = PyModule_Create(&definition);
  if (!module) return NULL;
  if (add_errors(module) || !open_context() || add_backends(module) || add_checks(module) ||
      add_fills(module) || add_keys(module) || add_plain_draws(module) || add_rngs(module) ||
      add_tensors(module) || add_word_streams(module) || add_xla_handler(module) ||
      PyModule_AddStringConstant(module, "version", dlrand_version()))
    Py_CLEAR(module);
  return module;
}
