// The key-reuse check.
#include "rng_fixture.h"

#include "support/dice.h"

#include <dlrand/ops.h>

static dlrand_key key, children[4];
static uint32_t values[4096];

static int start(void **state) {
  key = dlrand_philox_key(42);
  return open_context(state) || dlrand_check_key_reuse(context, true, &error);
}

static void forget(void) {
  assert_ok(dlrand_check_key_reuse(context, false, &error));
  assert_ok(dlrand_check_key_reuse(context, true, &error));
}

static dlrand_status bits(dlrand_key from, DLTensor out, const dlrand_options *options) {
  return dlrand_bits(context, &from, &out, options, &error);
}

#define WORDS(...) TENSOR(values, DLRAND_UINT32, __VA_ARGS__)
#define assert_reused(call, cause) assert_fails(call, DLRAND_KEY_REUSED, cause)

TEST_WITH(two_draws_are_caught_by_the_keys_value, start, close_context) {
  const DLTensor out = TENSOR(values, DLRAND_FLOAT32, 7, 8);
  assert_ok(dlrand_normal(context, &key, &out, dlrand_real(0), dlrand_real(1), NULL, &error));
  values[0] = 0;
  assert_ok(dlrand_check_key_reuse(context, true, &error));
  assert_reused(bits(dlrand_philox_key(42), WORDS(3), NULL),
                "philox:000000000000002a:0000000000000000 is used twice: first by normal (56 x "
                "float32), and now by bits (3 x uint32)");
  assert_int_equal(values[0], 0);
  assert_ok(bits(dlrand_philox_key(43), WORDS(3), NULL));
  assert_ok(bits(key, WORDS(3), OPTIONS(.check_flags = DLRAND_REPLAY)));
  assert_fails(bits(key, WORDS(3), OPTIONS(.check_flags = 1U << 31)), DLRAND_UNSUPPORTED,
               "check_flags");
  assert_ok(dlrand_check_key_reuse(context, false, &error));
  assert_false(dlrand_is_key_reuse_check_enabled(context));
  assert_ok(bits(key, WORDS(3), NULL));
  assert_ok(dlrand_check_key_reuse(context, true, &error));
  assert_ok(bits(key, WORDS(3), NULL));
}

TEST_WITH(a_split_key_is_spent, start, close_context) {
  assert_ok(dlrand_split(context, &key, 4, children, &error));
  assert_reused(bits(key, WORDS(3), NULL), "first by split (4 x key), and now by bits");
  assert_reused(dlrand_split(context, &key, 2, children, &error), "now by split (2 x key)");
  for (size_t i = 0; i < COUNT(children); i++) assert_ok(bits(children[i], WORDS(3), NULL));
  assert_reused(dlrand_split(context, children, 1, &key, &error), "first by bits");
}

TEST_WITH(the_same_fold_is_caught, start, close_context) {
  assert_ok(dlrand_fold_in(context, &key, 7, children, &error));
  assert_ok(dlrand_fold_in(context, &key, 8, children, &error));
  assert_reused(dlrand_fold_in(context, &key, 7, children, &error),
                "by fold_in(7), and now by fold_in(7)");
  assert_ok(dlrand_fold_in_string(context, &key, "bias", 4, children, &error));
  assert_ok(dlrand_fold_in_string(context, &key, "bias2", 5, children, &error));
  assert_reused(dlrand_fold_in_string(context, &key, "bias", 4, children, &error), "(\"bias\")");

  int16_t ids[] = {1, 1, 8};
  const DLTensor data = TENSOR(ids, DLRAND_INT16, 3), out = WORDS(3, 4);
  assert_reused(dlrand_fold_in_batch(context, &key, &out, dlrand_tensor(&data), NULL, &error),
                "fold_in(8)");
  ids[2] = 9;
  assert_ok(dlrand_fold_in_batch(context, &key, &out, dlrand_tensor(&data), NULL, &error));
  assert_reused(dlrand_fold_in(context, &key, 9, children, &error), "fold_in(9)");
}

// In either order.
static void assert_fold_beside(uint32_t op, DLTensor out, const dlrand_options *options,
                               uint64_t fold, dlrand_status expected) {
  const dlrand_param params[] = {dlrand_int(1), dlrand_int(2)};
  for (int folds_first = 0; folds_first < 2; folds_first++) {
    forget();
    for (uint64_t far = 1000; far < 1020; far++)
      assert_ok(dlrand_fold_in(context, &key, far, children, &error));
    for (int turn = 0; turn < 2; turn++)
      assert_int_equal(turn == folds_first
                           ? dlrand_draw(context, op, &key, &out, params,
                                         dlrand_describe_op(op)->param_count, options, &error)
                           : dlrand_fold_in(context, &key, fold, children, &error),
                       turn ? expected : DLRAND_OK);
  }
}

TEST_WITH(a_fold_clashes_with_the_draw_that_has_its_block, start, close_context) {
  const DLTensor five = TENSOR(values, DLRAND_FLOAT32, 5), wide = TENSOR(values, DLRAND_FLOAT64, 5);
  assert_fold_beside(DLRAND_OP_NORMAL, five, NULL, 0, DLRAND_KEY_REUSED);
  assert_contains(error.message, "the fold's child is a block of the other");
  assert_fold_beside(DLRAND_OP_NORMAL, five, NULL, 1, DLRAND_KEY_REUSED);
  assert_fold_beside(DLRAND_OP_NORMAL, five, NULL, 2, DLRAND_OK);
  assert_fold_beside(DLRAND_OP_UNIFORM, wide, NULL, 2, DLRAND_KEY_REUSED);
  assert_fold_beside(DLRAND_OP_GAMMA, five, NULL, 0, DLRAND_OK); // It has a domain of its own.
  assert_fold_beside(DLRAND_OP_SPLIT, WORDS(3, 4), NULL, 2, DLRAND_KEY_REUSED);
  assert_fold_beside(DLRAND_OP_SPLIT, WORDS(3, 4), NULL, 3, DLRAND_OK);
  const dlrand_options *columns =
      OPTIONS(.shard_rank = 2, .global_shape = LIST(3, 16), .offset = LIST(0, 4));
  assert_fold_beside(DLRAND_OP_BITS, WORDS(3, 4), columns, 5, DLRAND_KEY_REUSED);
  assert_fold_beside(DLRAND_OP_BITS, WORDS(3, 4), columns, 6, DLRAND_OK);
  assert_ok(dlrand_make_key(context, "threefry", 1, &key, &error));
  assert_fold_beside(DLRAND_OP_NORMAL, five, NULL, 4, DLRAND_KEY_REUSED);
  assert_fold_beside(DLRAND_OP_NORMAL, five, NULL, 5, DLRAND_OK);
  assert_fold_beside(DLRAND_OP_RANDINT, WORDS(5), NULL, 1, DLRAND_KEY_REUSED);
  assert_fold_beside(DLRAND_OP_RANDINT, WORDS(5), NULL, 2, DLRAND_OK);
}

TEST_WITH(each_of_many_shards_is_remembered, start, close_context) {
  enum { SIDE = 40 };
  static bool drawn[SIDE][SIDE][SIDE];
  dice rolls = {2, 0};
  int clashes = 0;
  for (int trial = 0; trial < 12000; trial++) {
    int64_t at[3], shape[3];
    for (int axis = 0; axis < 3; axis++) {
      shape[axis] = roll(&rolls, 1, 3);
      at[axis] = roll(&rolls, 0, SIDE - shape[axis]);
    }
    const int64_t count = shape[0] * shape[1] * shape[2];
    bool *cells[27], overlap = false;
    for (int64_t i = 0; i < count; i++) {
      cells[i] = &drawn[at[0] + i % shape[0]][at[1] + i / shape[0] % shape[1]]
                       [at[2] + i / shape[0] / shape[1]];
      overlap |= *cells[i];
    }
    assert_int_equal(
        bits(key, dlrand_host_tensor(values, DLRAND_UINT32, 3, shape),
             OPTIONS(.shard_rank = 3, .global_shape = LIST(SIDE, SIDE, SIDE), .offset = at)),
        overlap ? DLRAND_KEY_REUSED : DLRAND_OK);
    for (int64_t i = 0; !overlap && i < count; i++) *cells[i] = true;
    clashes += overlap;
  }
  assert_in_range(clashes, 3000, 9000);
}

TEST_WITH(the_keys_of_a_batch_count_one_by_one, start, close_context) {
  uint64_t words[3][2] = {{1, 0}, {2, 0}, {1, 0}};
  const DLTensor keys = TENSOR(words, DLRAND_UINT64, 3, 2),
                 first = TENSOR(words, DLRAND_UINT32, 1, 4);
  assert_reused(bits(key, WORDS(3, 5), OPTIONS(.key_batch = &keys)), "twice in the key batch");
  assert_ok(
      bits(key, WORDS(3, 5), OPTIONS(.key_batch = &first, .check_flags = DLRAND_BROADCAST_KEYS)));
  assert_reused(bits(dlrand_philox_key(1), WORDS(5), NULL), "first by bits (5 x uint32)");
  assert_ok(bits(dlrand_philox_key(2), WORDS(5), NULL));
  assert_ok(bits(key, WORDS(5), NULL));
}

TEST_WITH(shards_clash_just_when_they_overlap, start, close_context) {
  static const int64_t global[] = {4, 3, 5, 4};
  dice rolls = {1, 0};
  int clashes = 0;
  for (int trial = 0; trial < 2000; trial++) {
    int64_t offset[2][4], shape[2][4];
    bool overlap = true;
    for (int axis = 0; axis < 4; axis++) {
      for (int i = 0; i < 2; i++) {
        offset[i][axis] = roll(&rolls, 0, global[axis] - 1);
        shape[i][axis] = roll(&rolls, 1, global[axis] - offset[i][axis]);
      }
      overlap &= offset[0][axis] < offset[1][axis] + shape[1][axis] &&
                 offset[1][axis] < offset[0][axis] + shape[0][axis];
    }
    forget();
    for (int i = 0; i < 2; i++)
      assert_int_equal(bits(key, dlrand_host_tensor(values, DLRAND_UINT32, 4, shape[i]),
                            OPTIONS(.shard_rank = 4, .global_shape = global, .offset = offset[i])),
                       i && overlap ? DLRAND_KEY_REUSED : DLRAND_OK);
    clashes += overlap;
  }
  assert_in_range(clashes, 50, 1950);
}

TEST_WITH(shards_must_be_of_one_draw, start, close_context) {
  assert_ok(bits(key, WORDS(4), OPTIONS(.index_strides = LIST(2), .run_length = 16)));
  assert_ok(bits(key, WORDS(4), OPTIONS(.index_origin = 7, .index_strides = LIST(-2))));
  assert_reused(bits(key, WORDS(1), OPTIONS(.index_origin = 3)), "(4 x uint32, from index 1)");
  assert_reused(bits(key, WORDS(1), OPTIONS(.index_origin = 8, .run_length = 9)), "first by bits");
  assert_reused(bits(key, TENSOR(values, DLRAND_UINT64, 1), OPTIONS(.index_origin = 8)), "uint64");

  const DLTensor x = TENSOR(values + 8, DLRAND_UINT32, 4, 1), out = WORDS(4, 1);
  for (int64_t i = 0; i < 3; i++) {
    const dlrand_options *column =
        OPTIONS(.shard_rank = 2, .global_shape = LIST(4, 2), .offset = LIST(0, i % 2));
    const dlrand_key other = dlrand_philox_key(1);
    assert_int_equal(dlrand_shuffle(context, &other, &out, &x, 0, column, &error),
                     i < 2 ? DLRAND_OK : DLRAND_KEY_REUSED);
  }
}

TEST_WITH(calls_that_give_no_values_use_no_key, start, close_context) {
  assert_invalid(bits(key, TENSOR(NULL, DLRAND_UINT32, 1), NULL), "NULL");
  assert_ok(bits(key, WORDS(0), NULL));
  assert_ok(bits(key, WORDS(1), OPTIONS(.prepare_only = &(uint64_t){0})));
  static float zeros[100000];
  const DLTensor weights = TENSOR(zeros, DLRAND_FLOAT32, COUNT(zeros)), out = WORDS(4000);
  const DLTensor scratch = TENSOR(children, DLRAND_UINT8, 1);
  assert_invalid(dlrand_choice(context, &key, &out, dlrand_int(COUNT(zeros)), &weights, false,
                               OPTIONS(.scratch = &scratch, .check_flags = DLRAND_NO_CHECK),
                               &error),
                 "scratch");
  assert_invalid(
      dlrand_choice(context, &key, &out, dlrand_int(COUNT(zeros)), &weights, true, NULL, &error),
      "no weight");
  assert_ok(bits(key, WORDS(1), NULL));
}

TEST_WITH(seeding_again_is_no_reuse, start, close_context) {
  dlrand_rng *first = seeded(NULL, 1), *second = seeded(NULL, 1);
  assert_int_equal(next_number(first), next_number(second));
  assert_ok(dlrand_rng_next_key(first, &key, &error));
  assert_ok(bits(key, WORDS(1), NULL));
  assert_reused(bits(key, WORDS(1), NULL), "used twice");
  dlrand_rng_free(first);
  dlrand_rng_free(second);
}

TEST_WITH(it_remembers_the_last_32768_uses, start, close_context) {
  assert_ok(bits(key, WORDS(1), NULL));
  for (uint64_t i = 1; i < 32768; i++)
    assert_ok(dlrand_fold_in(context, &key, i, children, &error));
  assert_reused(bits(key, WORDS(1), NULL), "used twice");
  assert_ok(dlrand_fold_in(context, &key, 32768, children, &error));
  assert_ok(bits(key, WORDS(1), NULL));
  assert_ok(dlrand_fold_in(context, &key, 1, children, &error));
  assert_reused(dlrand_fold_in(context, &key, 3, children, &error), "fold_in(3)");
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
