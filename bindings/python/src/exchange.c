// The fast path for tensors that DLPack's exchange API describes, on the host or on one GPU. It
// explains nothing: a call that it cannot serve, or that is refused, is left to the general path.
#include "fast.h"

#include "../../../support/system/wipe.h"

#include <dlrand/generator_keys.h>

// The places of fill_exchanged's arguments. Those from SCRATCH on may be left out.
enum {
  NAME,
  KEY,
  OUT,
  PARAMS,
  CHECK_FLAGS,
  THREADS,
  SCRATCH,
  FLAGS,
  GLOBAL_SHAPE,
  OFFSET,
  BATCH_RANK,
  ARGUMENT_COUNT
};

static PyObject *exchange_api_name;

typedef struct exchanged_call {
  call draw;
  PyObject *given[ARGUMENT_COUNT]; // NULL for one that is left out, or is None.
  dlrand_key key;
  array_view out, words, scratch, params[DLRAND_MAX_PARAMS];
  shard box;
} exchanged_call;

// NULL, perhaps with an exception, if its type has none.
static const DLPackExchangeAPI *exchange_table_of(PyObject *object) {
  PyObject *capsule = PyObject_GetAttr((PyObject *)Py_TYPE(object), exchange_api_name);
  const DLPackExchangeAPI *table = capsule ? exchange_table(capsule) : NULL;
  Py_XDECREF(capsule);
  return table;
}

bool describe_exchanged(PyObject *object, array_view *result) {
  const DLPackExchangeAPI *table = exchange_table_of(object);
  DLTensor *tensor = &result->tensor;
  if (!table || !table->dltensor_from_py_object_no_sync ||
      table->dltensor_from_py_object_no_sync(object, tensor) || !tensor->data ||
      tensor->ndim > DLRAND_MAX_RANK)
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

static bool is_beside(const DLTensor *tensor, const DLTensor *out) {
  return tensor->device.device_type == out->device.device_type &&
         tensor->device.device_id == out->device.device_id;
}

static bool trim_batch(PyObject *batch_rank, array_view *words) {
  int64_t rank = 0;
  if (!read_int64(batch_rank, &rank) || rank < 0) return false;
  for (int last = words->tensor.ndim - 1; last > rank; last = --words->tensor.ndim - 1) {
    if (words->shape[last - 1] != 1) return false;
    words->shape[last - 1] = words->shape[last];
    words->strides[last - 1] = words->strides[last];
  }
  return true;
}

// One key on the host is passed by value. One on a device stays there, as a batch with no axes.
static bool read_key_words(exchanged_call *job) {
  static const dlrand_key philox = DLRAND_PHILOX_ZERO_KEY, secret = DLRAND_CHACHA20_ZERO_KEY;
  const DLTensor *words = &job->words.tensor;
  if (!describe_exchanged(job->given[KEY], &job->words) || !words->ndim ||
      (job->given[BATCH_RANK] && !trim_batch(job->given[BATCH_RANK], &job->words)))
    return false;
  const dlrand_type type = dlrand_type_of(words->dtype);
  job->key = type == DLRAND_UINT32 ? secret : philox;
  job->draw.key = &job->key;
  if ((type != DLRAND_UINT32 && type != DLRAND_UINT64) ||
      words->shape[words->ndim - 1] != job->key.word_count || words->strides[words->ndim - 1] != 1)
    return false;
  if (words->ndim == 1 && words->device.device_type == kDLCPU) {
    memcpy(&job->key.words, dlrand_first_element(words),
           (size_t)job->key.word_count * job->key.word_bits / 8);
    return true;
  }
  job->draw.options.key_batch = words;
  return is_beside(words, job->draw.out);
}

static bool read_key(exchanged_call *job) {
  if (!job->given[KEY]) return job->draw.op->keyless;
  return read_source(job->given[KEY], &job->draw) || read_key_words(job);
}

static bool read_params(exchanged_call *job) {
  call *draw = &job->draw;
  PyObject *params = job->given[PARAMS];
  if (!PyTuple_CheckExact(params) || Py_SIZE(params) != draw->op->param_count) return false;
  for (uint32_t i = 0; i < draw->op->param_count; i++) {
    PyObject *object = PyTuple_GetItem(params, i);
    if (read_scalar(object, i, draw)) continue;
    const DLTensor *tensor = &job->params[i].tensor;
    if (!describe_exchanged(object, &job->params[i]) || !is_beside(tensor, draw->out)) return false;
    draw->params[i] = dlrand_tensor(tensor);
  }
  return true;
}

static bool read_call(exchanged_call *job) {
  PyObject *const *given = job->given;
  call *draw = &job->draw;
  int64_t flags = 0, check_flags = 0;
  if (!begin_call(given[NAME], &job->out, draw) || !describe_exchanged(given[OUT], &job->out) ||
      !read_key(job) || !read_params(job) ||
      !read_shard(given[GLOBAL_SHAPE], given[OFFSET], &job->box, draw) ||
      !read_int64(given[CHECK_FLAGS], &check_flags) ||
      (given[FLAGS] && !read_int64(given[FLAGS], &flags)))
    return false;
  draw->options.flags = (uint32_t)flags;
  draw->options.check_flags = (uint64_t)check_flags;
  const DLDeviceType device = draw->out->device.device_type;
  const bool lacks_scratch = draw->op->family == DLRAND_FAMILY_ROW_OP && !given[SCRATCH];
  return device == kDLCPU || (device == kDLCUDA && !lacks_scratch);
}

// The producer's allocator reuses memory in the order of its stream, so the scratch can be freed as
// soon as the work is enqueued. Returns false with an exception.
static bool run_with_scratch(exchanged_call *job) {
  call *draw = &job->draw;
  uint64_t bytes = 0;
  draw->options.prepare_only = &bytes;
  const bool is_prepared = run(draw, false);
  draw->options.prepare_only = NULL;
  if (!is_prepared || !bytes) return is_prepared && run(draw, false);
  PyObject *scratch =
      PyObject_CallFunction(job->given[SCRATCH], "OK", job->given[OUT], (unsigned long long)bytes);
  if (!scratch) return false;
  draw->options.scratch = &job->scratch.tensor;
  const bool is_described = describe_exchanged(scratch, &job->scratch);
  if (!is_described) PyErr_SetString(PyExc_TypeError, "the scratch is not a tensor with memory");
  const bool is_done = is_described && run(draw, false);
  Py_DECREF(scratch);
  return is_done;
}

// On the producer's current stream. Returns false with an exception.
static bool run_on_gpu(exchanged_call *job) {
  call *draw = &job->draw;
  if (exchange_table_of(job->given[OUT])
          ->current_work_stream(kDLCUDA, draw->out->device.device_id, &draw->options.stream))
    return false;
  return draw->op->family == DLRAND_FAMILY_ROW_OP ? run_with_scratch(job) : run(draw, false);
}

// Returns false with an exception.
static bool run_on_host(exchanged_call *job) {
  call *draw = &job->draw;
  if (is_small(draw)) return run(draw, draw->key);
  PyObject *threads = PyObject_CallNoArgs(job->given[THREADS]);
  const backend_object *limited = threads ? limited_backend(threads) : NULL;
  Py_XDECREF(threads);
  if (!limited) return false;
  draw->options.backend = limited->backend;
  return run(draw, false);
}

static PyObject *fill_exchanged(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                Py_ssize_t count) {
  if (count < SCRATCH || count > ARGUMENT_COUNT)
    return PyErr_Format(PyExc_TypeError, "fill_exchanged takes from %d to %d arguments", SCRATCH,
                        ARGUMENT_COUNT);
  exchanged_call job;
  for (int i = 0; i < ARGUMENT_COUNT; i++) {
    const bool may_be_absent = i == KEY || i >= SCRATCH;
    job.given[i] = may_be_absent && (i >= count || arguments[i] == Py_None) ? NULL : arguments[i];
  }
  const bool is_read = read_call(&job);
  const bool is_done =
      is_read && (job.out.tensor.device.device_type == kDLCPU ? run_on_host : run_on_gpu)(&job);
  if (job.draw.key == &job.key && dlrand_is_secret_key(&job.key))
    dlrand_wipe(&job.key, sizeof job.key);
  if (is_done) return Py_NewRef(Py_True);
  if (is_read && !PyErr_ExceptionMatches(PyExc_ValueError)) return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_False);
}

int prepare_exchange(void) {
  exchange_api_name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  return exchange_api_name ? 0 : -1;
}

PyMethodDef exchange_functions[] = {
    {"fill_exchanged", AS_METHOD(fill_exchanged), METH_FASTCALL, NULL}, {0}};
