// What the files of dlrand._core share. _core.pyi has the contracts that Python sees.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <dlrand.h>

// It lasts as long as the process, since threads may still draw while the interpreter ends.
extern dlrand_context *context;

// For a method table's entry whose function takes other arguments than two objects.
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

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
extern PyTypeObject key_type;
PyObject *new_key(const dlrand_key *key);

typedef struct rng_object {
  PyObject_HEAD
  dlrand_rng *rng;
} rng_object;
extern PyTypeObject rng_type;

typedef struct backend_object {
  PyObject_HEAD
  const dlrand_backend *backend;
} backend_object;
extern PyTypeObject backend_type;

extern PyTypeObject tensor_type, word_stream_type;
extern PyMethodDef check_functions[], fast_functions[], fill_functions[], key_functions[],
    rng_functions[], tensor_functions[];

// Each returns -1 with an exception.
int add_errors(PyObject *module);
int prepare_fast_path(void);
