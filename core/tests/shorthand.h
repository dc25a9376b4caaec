// Short ways to describe tensors and calls. assert_ok reads a dlrand_error named `error`.
#pragma once

#include "support/testing.h"

#include <dlrand.h>

#define LIST(...) ((int64_t[]){__VA_ARGS__})
#define TENSOR(data, type, ...)                                                                    \
  dlrand_host_tensor(data, type, COUNT(LIST(__VA_ARGS__)), LIST(__VA_ARGS__))
#define OPTIONS(...) (&(dlrand_options){.size = sizeof(dlrand_options), __VA_ARGS__})

#define assert_ok(call)                                                                            \
  do {                                                                                             \
    if ((call) != DLRAND_OK) fail_msg("%s", error.message);                                        \
  } while (0)
