// What the files of dlrand._core share. _core.pyi has the contracts that Python sees.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <dlrand.h>
#include <dlrand/error.h>

// One build serves every Python from 3.10, whichever's headers it saw. With later headers these
// macros, and the "#" formats of Py_BuildValue and PyArg_Parse, would be wrong for earlier Pythons.
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

// It lasts as long as the process, since threads may still draw while the interpreter ends.
extern dlrand_context *context;

// For a method table's entry whose function takes other arguments than two objects.
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

// An entry of a type's slots, for a function.
#define SLOT(name, function)                                                                       \
  { Py_##name, __extension__(void *)(function) }

// The status of a library call, made without the GIL.
#define WITHOUT_GIL(call)                                                                          \
  __extension__({                                                                                  \
    PyThreadState *const saved_thread = PyEval_SaveThread();                                       \
    const dlrand_status call_status = (call);                                                      \
    PyEval_RestoreThread(saved_thread);                                                            \
    call_status;                                                                                   \
  })

// The library's warning callback. It needs no GIL: `failed` issues the warning later.
void keep_warning(void *user, const char *message);

// Whether an exception is now set, for a call's failure or for its warning.
bool failed(dlrand_status status, const dlrand_error *error);

// The last step of a type's tp_dealloc.
void free_object(PyObject *self);

// The name of the object's type, for a message.
dlrand_text type_name(PyObject *object);

// Converters, for "O&". A word is from -2^63 to 2^64 - 1, and is taken mod 2^64.
int to_word(PyObject *object, void *word);
int to_handle(PyObject *object, void *pointer);

// Reads a sequence of up to DLRAND_MAX_RANK integers. Returns their count, or -1 with an exception.
int read_extents(const char *name, PyObject *sequence, int64_t *extents);

// An int64 or a uint64, whichever holds the integer. Returns false with an exception.
bool read_integer(const char *name, PyObject *object, dlrand_param *param);

typedef struct key_object {
  PyObject_HEAD
  dlrand_key key;
} key_object;
extern PyTypeObject *key_type;
PyObject *new_key(const dlrand_key *key);

// As read_integer. For chacha20 it reads nothing, and leaves the library to refuse the seed 0: a
// message about the caller's seed could show what was meant as a secret.
bool read_seed(const char *generator, PyObject *object, dlrand_param *seed);

typedef struct rng_object {
  PyObject_HEAD
  dlrand_rng *rng;
} rng_object;
extern PyTypeObject *rng_type;

typedef struct backend_object {
  PyObject_HEAD
  const dlrand_backend *backend;
} backend_object;
extern PyTypeObject *backend_type;

extern PyTypeObject *tensor_type, *array_type; // The second is NumPy's.
extern PyType_Spec backend_spec, key_spec, rng_spec, tensor_spec, word_stream_spec;
extern PyMethodDef check_functions[], exchange_functions[], fast_functions[], fill_functions[],
    key_functions[], rng_functions[], signature_functions[], tensor_functions[], thread_functions[];

// The CPU backend, using at most `threads` threads for a call unless DLRAND_NUM_THREADS is set. It
// is never closed, and the reference is borrowed. NULL with an exception.
backend_object *limited_backend(PyObject *threads);

// Each returns -1 with an exception.
int add_errors(PyObject *module);
int prepare_exchange(void);
int prepare_fast_path(void);
int prepare_signatures(void);
