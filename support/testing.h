// cmocka with the headers that it expects first, and what tests in every folder share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// The exit status of a test program that cannot run here.
enum { EXIT_SKIPPED = 77 };

#define assert_contains(text, part)                                                                \
  do {                                                                                             \
    if (!strstr(text, part)) fail_msg("\"%s\" does not contain \"%s\"", text, part);               \
  } while (0)
