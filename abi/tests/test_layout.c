// The sizes that readers rely on, and that no struct has tail padding for a later field to hide in.
#include "support/test_list.h"

#include <dlrand/memory.h>
#include <dlrand/ops.h>

#define END_OF(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

// NOLINTBEGIN(bugprone-sizeof-expression): the size of a pointer field is meant.
TEST(structs_end_at_their_last_field) {
  assert_int_equal(END_OF(dlrand_error, message), sizeof(dlrand_error));
  assert_int_equal(END_OF(dlrand_request, state), sizeof(dlrand_request));
  assert_int_equal(END_OF(dlrand_device_info, name), sizeof(dlrand_device_info));
  assert_int_equal(END_OF(dlrand_host, parallel_for), sizeof(dlrand_host));
  assert_int_equal(END_OF(dlrand_open_args, host), sizeof(dlrand_open_args));
  assert_int_equal(END_OF(dlrand_generator, generate), sizeof(dlrand_generator));
  assert_int_equal(END_OF(dlrand_plugin, find_extension), sizeof(dlrand_plugin));
  assert_int_equal(END_OF(dlrand_memory, wait), sizeof(dlrand_memory));
}

TEST(minimum_sizes_are_those_of_revision_1) {
  assert_int_equal(END_OF(dlrand_request, state), DLRAND_REQUEST_MIN_SIZE);
  assert_int_equal(END_OF(dlrand_device_info, name), DLRAND_DEVICE_INFO_MIN_SIZE);
  assert_int_equal(END_OF(dlrand_host, parallel_for), DLRAND_HOST_MIN_SIZE);
  assert_int_equal(END_OF(dlrand_open_args, host), DLRAND_OPEN_ARGS_MIN_SIZE);
  assert_int_equal(END_OF(dlrand_generator, generate), DLRAND_GENERATOR_MIN_SIZE);
  assert_int_equal(END_OF(dlrand_plugin, find_extension), DLRAND_PLUGIN_MIN_SIZE);
  assert_int_equal(sizeof(dlrand_key), 64);
  assert_int_equal(sizeof(dlrand_param), 16);
}
// NOLINTEND(bugprone-sizeof-expression)

TEST(tables_are_indexed_by_their_codes) {
  assert_null(dlrand_describe_op(0));
  uint32_t op = 1;
  for (; dlrand_describe_op(op); op++) {
    assert_int_equal(dlrand_describe_op(op)->op, op);
    assert_true(dlrand_op_writes(op, dlrand_dtype(dlrand_describe_op(op)->default_type)));
  }
  assert_true(op > DLRAND_OP_BERNOULLI);
  for (dlrand_type type = 0; type < DLRAND_TYPE_COUNT; type++)
    assert_int_equal(dlrand_type_of(dlrand_dtype(type)), type);
  const DLDataType foreign[] = {{kDLFloat, 8, 1}, {kDLFloat, 32, 4},   {kDLBfloat, 32, 1},
                                {kDLInt, 4, 1},   {kDLComplex, 64, 1}, {DLRAND_BOOL_CODE, 32, 1}};
  for (size_t i = 0; i < COUNT(foreign); i++)
    assert_int_equal(dlrand_type_of(foreign[i]), DLRAND_TYPE_COUNT);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
