// An open device backend with a vector on it, and the tests that every such backend must pass.
#pragma once

#include "core/tests/fixture.h"
#include "support/buffer.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LENGTH = 10007 };

static const int64_t length = LENGTH;
static const dlrand_backend *backend;
static buffer values;
static float expected[LENGTH]; // From the CPU plugin.

// `on` is NULL to go by the output's device.
static inline dlrand_status fill(const dlrand_backend *on, DLTensor out, void *stream) {
  const dlrand_key key = dlrand_philox_key(42);
  return dlrand_normal(context, &key, &out, dlrand_real(1), dlrand_real(2),
                       OPTIONS(.backend = on, .stream = stream), &error);
}

static inline int open_fixture(void **state, const char *name) {
  const bool failed = open_context(state) ||
                      dlrand_open_backend(context, name, NULL, &backend, &error) ||
                      buffer_allocate(backend, sizeof expected, &values, &error) ||
                      fill(NULL, TENSOR(expected, DLRAND_FLOAT32, LENGTH), NULL);
  if (failed) print_error("%s\n", error.message);
  return failed;
}

static inline int close_fixture(void **state) {
  buffer_free(&values);
  dlrand_close_backend(backend);
  return close_context(state);
}

static inline DLTensor whole_vector(void) {
  return buffer_tensor(&values, DLRAND_FLOAT32, 1, &length);
}

static inline void clear_values(const buffer *memory) {
  memset(memory->host, 0, memory->bytes);
  assert_ok(buffer_upload(memory, memory->bytes, &error));
}

static inline void assert_fills(const dlrand_backend *on) {
  buffer memory = {0};
  assert_ok(buffer_allocate(on, sizeof expected, &memory, &error));
  clear_values(&memory);
  assert_ok(fill(on, buffer_tensor(&memory, DLRAND_FLOAT32, 1, &length), NULL));
  assert_ok(buffer_download(&memory, sizeof expected, &error));
  assert_memory_equal(memory.host, expected, sizeof expected);
  buffer_free(&memory);
}

static inline void assert_untouched_and_usable(void) {
  static const float zeros[LENGTH];
  assert_ok(buffer_download(&values, sizeof zeros, &error));
  assert_memory_equal(values.host, zeros, sizeof zeros);
  assert_fills(backend);
}

// The call is invalid for that cause, the vector is untouched, and the backend still works.
#define assert_refused(call, cause)                                                                \
  do {                                                                                             \
    clear_values(&values);                                                                         \
    assert_invalid(call, cause);                                                                   \
    assert_untouched_and_usable();                                                                 \
  } while (0)

static inline void refuses_tensors_that_it_cannot_reach(void **state) {
  (void)state;
  assert_refused(fill(backend, TENSOR(values.host, DLRAND_FLOAT32, LENGTH), NULL),
                 "on device cpu:0");
  DLTensor out = whole_vector();
  out.device.device_id = 7;
  assert_refused(fill(backend, out, NULL), ":7, but the backend runs on");
  out = whole_vector();
  out.byte_offset = 4;
  assert_refused(fill(backend, out, NULL), "covers bytes 4 to 40032 of an allocation of 40028");
  out.byte_offset = 2;
  assert_refused(fill(backend, out, NULL), "not aligned");
  out.byte_offset = 0;
  out.strides = LIST(-1);
  assert_refused(fill(backend, out, NULL), "covers bytes -40024 to 4");

  buffer small = {0};
  assert_ok(buffer_allocate(backend, 16, &small, &error));
  const DLTensor whole = whole_vector(),
                 too_long = buffer_tensor(&small, DLRAND_FLOAT32, 1, &length);
  const dlrand_key key = dlrand_philox_key(1);
  assert_refused(dlrand_normal(context, &key, &whole, dlrand_real(0), dlrand_tensor(&too_long),
                               OPTIONS(.backend = backend), &error),
                 "std does not fit its buffer");
  buffer_free(&small);
}

// The parameter has 3 rows of `columns` floats, from the end of `memory` backwards and far apart.
// The output lies in the gaps, on every other element. The whole memory must end as the CPU's does.
static inline void assert_as_on_the_cpu(buffer *memory, uint32_t op, int64_t columns, float odd_one,
                                        const char *cause) {
  enum { PITCH = 300000 };
  static float on_host[3 * PITCH];
  const bool picks = op == DLRAND_OP_CATEGORICAL;
  for (size_t i = 0; i < COUNT(on_host); i++) on_host[i] = 1 + (float)(i % 7);
  on_host[PITCH + 2] = odd_one;
  memcpy(memory->host, on_host, sizeof on_host);
  assert_ok(buffer_upload(memory, sizeof on_host, &error));
  const dlrand_key key = dlrand_philox_key(5);
  const int64_t shape[] = {3, columns};
  for (int on_device = 0; on_device < 2; on_device++) {
    DLTensor param = on_device ? buffer_tensor(memory, DLRAND_FLOAT32, 2, shape)
                               : dlrand_host_tensor(on_host, DLRAND_FLOAT32, 2, shape);
    DLTensor out = param;
    param.strides = LIST(-PITCH, 1);
    param.byte_offset = 2 * sizeof(float) * PITCH;
    out.strides = LIST(PITCH, 2);
    out.byte_offset = sizeof(float) * PITCH / 2;
    if (picks) out.ndim = 1, out.dtype.code = kDLInt;
    const dlrand_param params[] = {dlrand_tensor(&param), dlrand_int(1)};
    const dlrand_status status =
        dlrand_draw(context, op, &key, &out, params, op == DLRAND_OP_DIRICHLET ? 1 : 2,
                    OPTIONS(.backend = on_device ? backend : NULL), &error);
    if (cause) assert_contains(error.message, cause);
    assert_int_equal(status, cause ? DLRAND_INVALID_ARGUMENT : DLRAND_OK);
    error.message[0] = '\0';
  }
  assert_ok(buffer_download(memory, sizeof on_host, &error));
  assert_int_equal(memcmp(memory->host, (const char *)on_host, sizeof on_host), 0);
}

static inline void checks_parameters_as_the_cpu_does(void **state) {
  (void)state;
  buffer memory = {0};
  assert_ok(buffer_allocate(backend, 4 << 20, &memory, &error));
  assert_as_on_the_cpu(&memory, DLRAND_OP_GAMMA, 5, -1, "at index (1, 2), alpha is -1");
  assert_as_on_the_cpu(&memory, DLRAND_OP_GAMMA, 5, 0, NULL);
  assert_as_on_the_cpu(&memory, DLRAND_OP_DIRICHLET, 5, 0, NULL);
  for (int64_t classes = 5; classes <= 500; classes *= 100) {
    assert_as_on_the_cpu(&memory, DLRAND_OP_CATEGORICAL, classes, NAN,
                         "row 1 of logits has nan at entry 2");
    assert_as_on_the_cpu(&memory, DLRAND_OP_CATEGORICAL, classes, -INFINITY, NULL);
  }
  buffer_free(&memory);
}

static inline void survives_running_out_of_memory(void **state) {
  (void)state;
  void *data = NULL;
  assert_fails(values.memory->allocate(backend->device, 1ULL << 50, &data, &error),
               DLRAND_OUT_OF_MEMORY, "gave C");
  assert_fills(backend);
}

static inline bool is_refused_for_the_fork(dlrand_status status) {
  return status == DLRAND_NO_DEVICE && strstr(error.message, "forked child");
}

// The child can neither use its parent's handle nor open one, but it can close, and use the CPU.
static inline void refuses_a_forked_child(void **state) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const dlrand_backend *other = NULL;
    const bool right = is_refused_for_the_fork(fill(backend, whole_vector(), NULL)) &&
                       is_refused_for_the_fork(buffer_download(&values, 4, &error)) &&
                       is_refused_for_the_fork(dlrand_open_backend(context, backend->plugin->name,
                                                                   NULL, &other, &error)) &&
                       fill(NULL, TENSOR(values.host, DLRAND_FLOAT32, LENGTH), NULL) == DLRAND_OK;
    _exit(close_fixture(state) || !right);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_fills(backend);
}
