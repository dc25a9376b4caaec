// The OpenCL plugin's dealings with contexts, queues and buffers, on PoCL.
#include "backends/device/tests/device_fixture.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// The application's own.
static cl_device_id id;
static cl_context their_context;
static cl_command_queue their_queue;

static int start(void **state) {
  cl_platform_id platform = NULL;
  if (open_fixture(state, "opencl") || clGetPlatformIDs(1, &platform, NULL) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL))
    return 1;
  their_context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
  their_queue = clCreateCommandQueue(their_context, id, 0, NULL);
  return !their_queue;
}

static int finish(void **state) {
  return clReleaseCommandQueue(their_queue) || clReleaseContext(their_context) ||
         close_fixture(state);
}

static DLTensor their_vector(cl_mem_flags flags, uint64_t byte_offset) {
  DLTensor tensor = whole_vector();
  tensor.data = clCreateBuffer(their_context, flags, byte_offset + sizeof expected, NULL, NULL);
  assert_non_null(tensor.data);
  tensor.byte_offset = byte_offset;
  return tensor;
}

// The queue is held shut while the call is made, so a call that waited would never return.
static void only_enqueues_on_the_callers_queue(void **state) {
  (void)state;
  const dlrand_backend *guest = NULL;
  assert_ok(dlrand_open_backend(context, "opencl", their_context, &guest, &error));
  const DLTensor out = their_vector(CL_MEM_WRITE_ONLY, 12);
  cl_event gate = clCreateUserEvent(their_context, NULL);
  const float filler = 7;
  assert_int_equal(clEnqueueFillBuffer(their_queue, out.data, &filler, sizeof filler, 0,
                                       12 + sizeof expected, 1, &gate, NULL),
                   CL_SUCCESS);
  assert_ok(fill(guest, out, their_queue));
  assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_SUCCESS);
  static float read[3 + LENGTH];
  assert_int_equal(
      clEnqueueReadBuffer(their_queue, out.data, CL_TRUE, 0, sizeof read, read, 0, NULL, NULL),
      CL_SUCCESS);
  assert_true(read[2] == filler);
  assert_memory_equal(read + 3, expected, sizeof expected);

  const DLTensor constant = their_vector(CL_MEM_READ_ONLY, 0);
  assert_invalid(fill(guest, constant, their_queue), "out is a read-only buffer");
  assert_int_equal(
      clReleaseEvent(gate) || clReleaseMemObject(out.data) || clReleaseMemObject(constant.data), 0);
  dlrand_close_backend(guest);
}

static void refuses_another_contexts_queue_or_buffer(void **state) {
  (void)state;
  assert_refused(fill(backend, whole_vector(), their_queue), "queue of another context");
  const DLTensor out = their_vector(CL_MEM_READ_WRITE, 0);
  assert_refused(fill(backend, out, NULL), "out is a buffer of another context");
  assert_int_equal(clReleaseMemObject(out.data), CL_SUCCESS);
}

static dlrand_support answer_without(const char *abilities, uint32_t op, dlrand_type type) {
  const dlrand_backend *limited = NULL;
  setenv("DLRAND_OPENCL_WITHOUT", abilities, 1);
  assert_ok(dlrand_open_backend(context, "opencl", NULL, &limited, &error));
  unsetenv("DLRAND_OPENCL_WITHOUT");
  const dlrand_support answer = dlrand_find_generator(limited->plugin, "philox")
                                    ->supports(limited->device, op, dlrand_dtype(type));
  dlrand_close_backend(limited);
  return answer;
}

static void a_limited_device_says_what_it_cannot_do(void **state) {
  (void)state;
  assert_int_equal(answer_without("float64", DLRAND_OP_NORMAL, DLRAND_FLOAT64), DLRAND_SUPPORT_NO);
  assert_int_equal(answer_without("float64", DLRAND_OP_BERNOULLI, DLRAND_FLOAT64),
                   DLRAND_SUPPORT_EXACT);
  assert_int_equal(answer_without("denormals", DLRAND_OP_UNIFORM, DLRAND_FLOAT32),
                   DLRAND_SUPPORT_INEXACT);
  assert_int_equal(answer_without("denormals", DLRAND_OP_NORMAL, DLRAND_FLOAT64),
                   DLRAND_SUPPORT_EXACT);
  assert_int_equal(answer_without("rounded-sqrt", DLRAND_OP_NORMAL, DLRAND_FLOAT32),
                   DLRAND_SUPPORT_EXACT);
  const dlrand_backend *limited = NULL;
  setenv("DLRAND_OPENCL_WITHOUT", "float64,fma", 1);
  assert_invalid(dlrand_open_backend(context, "opencl", NULL, &limited, &error), "has \"fma\"");
  unsetenv("DLRAND_OPENCL_WITHOUT");
}

static void refuses_a_process_that_ignores_its_children(void **state) {
  (void)state;
  const dlrand_backend *other = NULL;
  (void)signal(SIGCHLD, SIG_IGN);
  const dlrand_status status = dlrand_open_backend(context, "opencl", NULL, &other, &error);
  (void)signal(SIGCHLD, SIG_DFL);
  assert_int_equal(status, DLRAND_NO_DEVICE);
  assert_contains(error.message, "ignores SIGCHLD");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_enqueues_on_the_callers_queue),
                                     cmocka_unit_test(refuses_another_contexts_queue_or_buffer),
                                     cmocka_unit_test(a_limited_device_says_what_it_cannot_do),
                                     cmocka_unit_test(refuses_tensors_that_it_cannot_reach),
                                     cmocka_unit_test(checks_parameters_as_the_cpu_does),
                                     cmocka_unit_test(refuses_a_process_that_ignores_its_children),
                                     cmocka_unit_test(survives_running_out_of_memory),
                                     cmocka_unit_test(refuses_a_forked_child)};
  return cmocka_run_group_tests(tests, start, finish);
}
