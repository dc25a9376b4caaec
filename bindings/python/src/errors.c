// The library's statuses and warnings, as Python's.
#include "shared.h"

static PyObject *unsupported, *device_error, *key_reused, *nondeterministic, *warning_class;

static _Thread_local char kept_warning[sizeof(dlrand_error)];

void keep_warning(void *Py_UNUSED(user), const char *message) {
  (void)snprintf(kept_warning, sizeof kept_warning, "%s", message);
}

static PyObject *class_of(dlrand_status status) {
  switch (status) {
    case DLRAND_INVALID_ARGUMENT: return PyExc_ValueError;
    case DLRAND_UNSUPPORTED:
    case DLRAND_BAD_PLUGIN: return unsupported;
    case DLRAND_OUT_OF_MEMORY: return PyExc_MemoryError;
    case DLRAND_KEY_REUSED: return key_reused;
    case DLRAND_NONDETERMINISTIC: return nondeterministic;
    default: return device_error;
  }
}

// "%s" mends a message that was cut inside a character.
bool failed(dlrand_status status, const dlrand_error *error) {
  if (status) {
    PyErr_Format(class_of(status), "%s", error->message);
    return true;
  }
  if (!kept_warning[0]) return false;
  char message[sizeof kept_warning];
  memcpy(message, kept_warning, sizeof message);
  kept_warning[0] = '\0';
  return PyErr_WarnFormat(warning_class, 1, "%s", message) < 0;
}

static int add_class(PyObject *module, PyObject **made, const char *name, PyObject *base,
                     const char *doc) {
  *made = PyErr_NewExceptionWithDoc(name, doc, base, NULL);
  return PyModule_AddObjectRef(module, strchr(name, '.') + 1, *made);
}

int add_errors(PyObject *module) {
  if (add_class(module, &unsupported, "dlrand.UnsupportedError", PyExc_ValueError,
                "This generator, backend or version of dlrand lacks what was asked for.") ||
      add_class(module, &device_error, "dlrand.DeviceError", PyExc_RuntimeError,
                "A device is missing, or has failed.") ||
      add_class(module, &key_reused, "dlrand.KeyReuseError", PyExc_RuntimeError,
                "Two processes would draw one stream, or check_key_reuse saw a key used twice.") ||
      add_class(module, &nondeterministic, "dlrand.NondeterminismError", PyExc_RuntimeError,
                "A call's values could differ between runs or machines."))
    return -1;
  return add_class(module, &warning_class, "dlrand.NondeterminismWarning", PyExc_RuntimeWarning,
                   "What NondeterminismError becomes with warn_only.");
}
