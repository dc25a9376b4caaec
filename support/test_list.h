// Tests that list themselves, for a test program of one file.
#pragma once

#include "testing.h"

#include <stdlib.h>

// In the order of their definitions.
typedef struct test_list {
  struct CMUnitTest tests[64];
  size_t count;
} test_list;

static inline test_list *defined_tests(void) {
  static test_list list;
  return &list;
}

static inline void add_test(struct CMUnitTest test) {
  test_list *list = defined_tests();
  if (list->count == COUNT(list->tests)) abort();
  list->tests[list->count++] = test;
}

// Starts a test's definition, and lists the test. `setup` and `teardown` run round it, or are NULL.
#define TEST_WITH(name, setup, teardown)                                                           \
  static void name(void **state);                                                                  \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    add_test((struct CMUnitTest){#name, name, setup, teardown, NULL});                             \
  }                                                                                                \
  static void name(__attribute__((unused)) void **state)
#define TEST(name) TEST_WITH(name, NULL, NULL)

// Runs the tests that this file defines, between `setup` and `teardown`. Returns how many failed.
static inline int run_defined_tests(CMFixtureFunction setup, CMFixtureFunction teardown) {
  const test_list *list = defined_tests();
  return _cmocka_run_group_tests("tests", list->tests, list->count, setup, teardown);
}
