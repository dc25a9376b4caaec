// Every public header as C++17, and a worked example from docs/spec/streams.md through it.
#include <dlrand.h>
#include <dlrand/host.h>
#include <dlrand/kernel/elements.h>
#include <dlrand/memory.h>
#include <dlrand/philox.h>
#include <dlrand/walk.h>

extern "C" {
#include "support/testing.h"
}

static void the_library_and_the_kernel_work_from_cpp(void ** /*state*/) {
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_context *context = nullptr;
  assert_int_equal(dlrand_open(nullptr, &context, &error), DLRAND_OK);
  const dlrand_key key = dlrand_philox_key(42);
  float value = 0;
  const DLTensor out = dlrand_host_tensor(&value, DLRAND_FLOAT32, 0, nullptr);
  assert_int_equal(
      dlrand_normal(context, &key, &out, dlrand_real(0), dlrand_real(1), nullptr, &error),
      DLRAND_OK);
  dlrand_close(context);
  assert_int_equal(dlrand_bits32(value), 0xbf785e5b);
  assert_true(dlrand_normal32_at({42, 0, 0}, 0, 0, 1, DLRAND_FORMAT_F32) == value);
}

int main() {
  const CMUnitTest tests[] = {cmocka_unit_test(the_library_and_the_kernel_work_from_cpp)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
