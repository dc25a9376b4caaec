// The XLA handler, as a capsule for dlrand.jax to register.
#include "module.h"

#include "../../xla/handler.h"

static void *handle(xla_frame *frame) {
  return handle_xla_call(context, frame, NULL);
}

int add_xla_handler(PyObject *module) {
  PyObject *capsule = PyCapsule_New(__extension__(void *) handle, NULL, NULL);
  const int status = PyModule_AddObjectRef(module, "xla_handler", capsule);
  Py_XDECREF(capsule);
  return status;
}
