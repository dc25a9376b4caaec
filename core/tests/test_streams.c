// By default no call repeats a stream, or takes the wrong part of one.
#include "fixture.h"

static const dlrand_key KEY = {"philox", 64, 2, {{42}}};
static uint32_t values[64];

#define WORDS(...) ((DLTensor[]){TENSOR(values, DLRAND_UINT32, __VA_ARGS__)})

TEST(a_key_is_stretched_only_on_request) {
  uint64_t words[2][2] = {{42, 0}, {43, 0}};
  DLTensor keys = TENSOR(words, DLRAND_UINT64, 1, 2);
  const uint32_t repeated[] = {2632642643, 2632642643, 2632642643, 2632642643};
  assert_invalid(dlrand_bits(context, NULL, WORDS(4), OPTIONS(.key_batch = &keys), &error),
                 "the same values 4 times");
  assert_invalid(dlrand_bits(context, NULL, WORDS(4),
                             OPTIONS(.key_batch = &keys, .check_flags = DLRAND_NO_CHECK), &error),
                 "the same values 4 times");
  assert_invalid(
      dlrand_split_batch(context, NULL, WORDS(3, 2, 4), OPTIONS(.key_batch = &keys), &error),
      "3 times");
  assert_int_equal(values[0], 0);
  assert_ok(dlrand_bits(context, NULL, WORDS(1, 4), OPTIONS(.key_batch = &keys), &error));
  assert_ok(dlrand_bits(context, NULL, WORDS(4),
                        OPTIONS(.key_batch = &keys, .check_flags = DLRAND_BROADCAST_KEYS), &error));
  assert_memory_equal(values, repeated, sizeof repeated);
  keys = TENSOR(words, DLRAND_UINT64, 4, 2);
  keys.strides = LIST(0, 1);
  values[3] = 0;
  assert_ok(dlrand_bits(context, NULL, WORDS(4), OPTIONS(.key_batch = &keys), &error));
  assert_memory_equal(values, repeated, sizeof repeated);
}

TEST(seeds_and_folds_write_no_key_twice) {
  uint64_t words[2][2] = {{42, 0}, {43, 0}};
  const DLTensor keys = TENSOR(words, DLRAND_UINT64, 2, 1, 2);
  const DLTensor ids = TENSOR(LIST(7, 8, 9), DLRAND_INT64, 3);
  const dlrand_options *batch = OPTIONS(.key_batch = &keys);
  assert_ok(
      dlrand_fold_in_batch(context, NULL, WORDS(2, 3, 4), dlrand_tensor(&ids), batch, &error));
  assert_invalid(dlrand_fold_in_batch(context, NULL, WORDS(2, 3, 4), dlrand_int(7), batch, &error),
                 "3 times");
  assert_invalid(
      dlrand_fold_in_batch(context, &KEY, WORDS(2, 3, 4), dlrand_tensor(&ids), NULL, &error),
      "fold_in would write one key 2 times, along axis 0");
  assert_invalid(
      dlrand_fold_in_batch(context, &KEY, WORDS(2, 4), dlrand_string("a", 1), NULL, &error),
      "one key 2 times");
  assert_invalid(dlrand_make_key_batch(context, NULL, WORDS(5, 4), dlrand_int(1), NULL, &error),
                 "one key 5 times");
}

TEST(a_shard_needs_its_place) {
  assert_invalid(dlrand_bits(context, &KEY, WORDS(7, 8),
                             OPTIONS(.shard_rank = 2, .global_shape = LIST(7, 30)), &error),
                 "needs an offset");
  assert_ok(dlrand_bits(context, &KEY, WORDS(7, 8),
                        OPTIONS(.shard_rank = 2, .global_shape = LIST(7, 8)), &error));

  const dlrand_key nx = {"nx", 32, 2, {{42}}};
  const dlrand_param low = dlrand_int(0), high = dlrand_int(1000);
  assert_invalid(
      dlrand_randint(context, &nx, WORDS(2), low, high, OPTIONS(.index_origin = 1), &error),
      "needs run_length");
  assert_ok(dlrand_randint(context, &nx, WORDS(2), low, high,
                           OPTIONS(.index_origin = 1, .run_length = 4), &error));
  assert_ok(dlrand_permutation(context, &nx, WORDS(2), high, OPTIONS(.index_origin = 1), &error));
}

TEST(rows_without_replacement_need_a_key_each) {
  float weights[3][4] = {{1000, 1, 1, 1}, {1000, 1, 1, 1}, {1000, 1, 1, 1}};
  uint64_t words[3][2] = {{1}, {2}, {3}};
  const DLTensor p = TENSOR(weights, DLRAND_FLOAT32, 3, 4),
                 keys = TENSOR(words, DLRAND_UINT64, 3, 2);
  const DLTensor sizes = TENSOR(LIST(10, 20, 30), DLRAND_INT64, 3);
  const dlrand_param four = dlrand_int(4);
  assert_invalid(dlrand_choice(context, &KEY, WORDS(3), four, &p, false, NULL, &error),
                 "in a key batch");
  assert_invalid(dlrand_permutation(context, &KEY, WORDS(3), dlrand_tensor(&sizes), NULL, &error),
                 "n differs along axis 0");
  assert_ok(dlrand_choice(context, &KEY, WORDS(3), four, &p, true, NULL, &error));
  assert_ok(
      dlrand_choice(context, NULL, WORDS(3), four, &p, false, OPTIONS(.key_batch = &keys), &error));
  assert_memory_equal(values, (uint32_t[3]){0}, 3 * sizeof *values);
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
