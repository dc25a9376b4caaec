#include "harness.h"

#include "support/test_list.h"

#include <dlrand/ops.h>

#include <stdlib.h>

dlrand_context *context;
const dlrand_backend *cpu;
dlrand_error error = DLRAND_ERROR_INIT;
const dlrand_type FLOATS[4] = {DLRAND_FLOAT32, DLRAND_FLOAT64, DLRAND_FLOAT16, DLRAND_BFLOAT16};
size_t effort = 1;

static dlrand_key test_key;
static uint64_t keys_used;
static bool some_test_ran;

static int start_test(void **name) {
  const dlrand_key root = {"philox", 64, 2, {{42}}};
  keys_used = 0;
  some_test_ran = true;
  return dlrand_fold_in_string(context, &root, *name, strlen(*name), &test_key, &error);
}

static int finish_test(void **name) {
  (void)name;
  return take_wrong_outcomes();
}

void add_seeded_test(const char *name, CMUnitTestFunction test) {
  add_test((struct CMUnitTest){name, test, start_test, finish_test, (void *)name});
}

dlrand_key fresh_key(void) {
  dlrand_key key;
  assert_ok(dlrand_fold_in(context, &test_key, keys_used++, &key, &error));
  return key;
}

dlrand_status try_draw(uint32_t op, dlrand_key key, DLTensor out, const dlrand_param *params,
                       const dlrand_options *options) {
  const dlrand_op_info *info = dlrand_describe_op(op);
  dlrand_options unchecked = options ? *options : *OPTIONS(.flags = 0);
  unchecked.check_flags |= DLRAND_NO_CHECK; // The samplers are tested to the ends of their ranges.
  return dlrand_draw(context, op, &key, &out, params, info ? info->param_count : 0, &unchecked,
                     &error);
}

void draw(uint32_t op, dlrand_key key, DLTensor out, const dlrand_param *params) {
  assert_ok(try_draw(op, key, out, params, NULL));
}

void draw_by_row(uint32_t op, dlrand_key key, DLTensor out, const dlrand_param *params) {
  static uint64_t words[CHUNK][2];
  assert_true(out.shape[0] <= CHUNK);
  const DLTensor keys = TENSOR(words, DLRAND_UINT64, out.shape[0], 2);
  assert_ok(dlrand_split_batch(context, &key, &keys, NULL, &error));
  assert_ok(try_draw(op, key, out, params, OPTIONS(.key_batch = &keys)));
}

int run_seeded_tests(void) {
  if (dlrand_open(NULL, &context, &error) ||
      dlrand_open_backend(context, "cpu", NULL, &cpu, &error)) {
    print_error("%s\n", error.message);
    return EXIT_FAILURE;
  }
  const int failures = run_defined_tests(NULL, NULL);
  dlrand_close_backend(cpu);
  dlrand_close(context);
  if (!some_test_ran) print_error("no test matches\n");
  return some_test_ran && report_checks() && !failures ? EXIT_SUCCESS : EXIT_FAILURE;
}
