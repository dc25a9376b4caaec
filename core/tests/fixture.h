// A context for each group of tests, and short ways to describe tensors and calls.
#ifndef DLRAND_CORE_TESTS_FIXTURE_H
#define DLRAND_CORE_TESTS_FIXTURE_H

#include "support/testing.h"

#include <dlrand.h>
#include <dlrand/philox.h>

static dlrand_context *context;
static dlrand_error error = DLRAND_ERROR_INIT;

static inline int open_context(void **state) {
  (void)state;
  return dlrand_open(NULL, &context, &error);
}

static inline int close_context(void **state) {
  (void)state;
  dlrand_close(context);
  return 0;
}

#define LIST(...) ((int64_t[]){__VA_ARGS__})
#define TENSOR(data, type, ...)                                                                    \
  dlrand_host_tensor(data, type, COUNT(LIST(__VA_ARGS__)), LIST(__VA_ARGS__))
#define OPTIONS(...) (&(dlrand_options){.size = sizeof(dlrand_options), __VA_ARGS__})

#define assert_ok(call)                                                                            \
  do {                                                                                             \
    if ((call) != DLRAND_OK) fail_msg("%s", error.message);                                        \
  } while (0)

// The call gives the status, and a message with `cause` in it.
#define assert_fails(call, expected, cause)                                                        \
  do {                                                                                             \
    error.message[0] = '\0';                                                                       \
    assert_int_equal(call, expected);                                                              \
    assert_int_equal(error.status, expected);                                                      \
    assert_contains(error.message, cause);                                                         \
  } while (0)

#define assert_invalid(call, cause) assert_fails(call, DLRAND_INVALID_ARGUMENT, cause)

#endif
