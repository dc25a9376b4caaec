// A context for each group of tests.
#pragma once

#include "shorthand.h"
#include "support/test_list.h"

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

// The call gives the status, and a message with `cause` in it.
#define assert_fails(call, expected, cause)                                                        \
  do {                                                                                             \
    error.message[0] = '\0';                                                                       \
    assert_int_equal(call, expected);                                                              \
    assert_int_equal(error.status, expected);                                                      \
    assert_contains(error.message, cause);                                                         \
  } while (0)

#define assert_invalid(call, cause) assert_fails(call, DLRAND_INVALID_ARGUMENT, cause)
