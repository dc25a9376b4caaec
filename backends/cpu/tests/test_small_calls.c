// A small call with a dense output has a route of its own. It must equal the same call into every
// other element, which takes the general one.
#include "support/dice.h"
#include "support/test_list.h"

#include <dlrand.h>
#include <dlrand/ops.h>
#include <dlrand/params.h>

#include <math.h>
#include <stdlib.h>

enum { TRIALS = 20000, RANK = 3, MOST = 125, BYTES = 8 * MOST + 1, UNTOUCHED = 0xa5 };

static dice die = {21, 0};
static dlrand_context *context;

typedef struct floats {
  DLTensor tensor;
  int64_t shape[RANK];
  char bytes[BYTES];
} floats;

// From `least` to `least` + 1, or now and then a value that may be refused.
static double roll_value(double least, bool may_be_bad) {
  static const double bad[] = {-3, 3, 1e38, 1e300, HUGE_VAL, NAN, -NAN, -1e-44};
  if (may_be_bad && !roll(&die, 0, 15)) return bad[roll(&die, 0, COUNT(bad) - 1)];
  return least + (double)roll(&die, 0, 1000) / 1000;
}

static dlrand_param roll_param(const int64_t *shape, double least, floats *made) {
  if (roll(&die, 0, 1)) return dlrand_real(roll_value(least, false));
  const bool wide = roll(&die, 0, 1), may_be_bad = !roll(&die, 0, 3);
  const int rank = (int)roll(&die, 0, RANK);
  for (int axis = 0; axis < rank; axis++)
    made->shape[axis] = roll(&die, 0, 3) ? shape[RANK - rank + axis] : 1;
  made->tensor = dlrand_host_tensor(made->bytes + 1, wide ? DLRAND_FLOAT64 : DLRAND_FLOAT32, rank,
                                    made->shape);
  for (uint64_t i = 0; i < dlrand_element_count(&made->tensor); i++) {
    const double value = roll_value(least, may_be_bad);
    if (wide)
      memcpy(made->bytes + 1 + 8 * i, &value, 8);
    else
      memcpy(made->bytes + 1 + 4 * i, &(float){(float)value}, 4);
  }
  return dlrand_tensor(&made->tensor);
}

// Some counters are about to carry, out of their low word or out of both.
static uint64_t roll_counter(void) {
  return roll(&die, 0, 3) ? roll_bits(&die) : (roll_bits(&die) << 63 >> 31) - (roll_bits(&die) & 7);
}

// Returns whether the call was allowed. The full checks, which prepare_only reaches, must agree.
static bool expect_same(uint32_t op, dlrand_type type, const int64_t *shape,
                        const dlrand_param *params, dlrand_options options) {
  static char dense[BYTES], spread[2 * BYTES], expected[BYTES];
  const dlrand_key key = {"philox", 64, 2, {{roll_bits(&die), roll_counter()}}};
  const uint32_t count = dlrand_describe_op(op)->param_count;
  const DLTensor out = dlrand_host_tensor(dense + 1, type, RANK, shape);
  DLTensor other = dlrand_host_tensor(spread, type, RANK, shape);
  other.strides = (int64_t[]){2 * shape[1] * shape[2], 2 * shape[2], 2};
  memset(dense, UNTOUCHED, sizeof dense);
  memset(expected, UNTOUCHED, sizeof expected);
  const dlrand_status status = dlrand_draw(context, op, &key, &out, params, count, &options, NULL);
  assert_int_equal(dlrand_draw(context, op, &key, &other, params, count, &options, NULL), status);
  const size_t bytes = (size_t)dlrand_element_bytes(&out);
  for (size_t i = 0; status == DLRAND_OK && i < dlrand_element_count(&out); i++)
    memcpy(expected + 1 + i * bytes, spread + 2 * i * bytes, bytes);
  assert_memory_equal(dense, expected, sizeof dense);
  options.prepare_only = &(uint64_t){0};
  if (!options.check_flags) options.check_flags = DLRAND_CHECK_ELEMENTS;
  assert_int_equal(dlrand_draw(context, op, &key, &out, params, count, &options, NULL), status);
  return status == DLRAND_OK;
}

static bool try_call(uint32_t op, dlrand_type type) {
  static floats tensors[2];
  static uint64_t words[MOST][2];
  int64_t shape[RANK], global[RANK], offset[RANK], key_shape[RANK + 1];
  for (int axis = 0; axis < RANK; axis++) {
    shape[axis] = key_shape[axis] = roll(&die, 1, 5);
    offset[axis] = roll(&die, 0, 1) * roll(&die, 0, 9);
    global[axis] = offset[axis] + shape[axis] + roll(&die, 0, 1) * roll(&die, 0, 1 << 18);
  }
  dlrand_options options = {.size = sizeof options,
                            .check_flags = roll(&die, 0, 1) ? DLRAND_NO_CHECK : 0};
  const int batch_rank = roll(&die, 0, 1) ? (int)roll(&die, 0, RANK) : 0;
  key_shape[batch_rank] = 2;
  const DLTensor keys = dlrand_host_tensor(words, DLRAND_UINT64, batch_rank + 1, key_shape);
  for (uint64_t i = 0; i < dlrand_product(shape, batch_rank); i++) {
    words[i][0] = roll_bits(&die);
    words[i][1] = roll_counter();
  }
  if (batch_rank) options.key_batch = &keys;
  if (batch_rank < RANK && roll(&die, 0, 1)) {
    options.shard_rank = RANK - batch_rank;
    options.global_shape = global + batch_rank;
    options.offset = offset + batch_rank;
  }
  dlrand_param params[2] = {dlrand_int(-5), dlrand_int((int64_t)1 << roll(&die, 0, 30))};
  for (int i = 0; op != DLRAND_OP_RANDINT && i < 2; i++)
    params[i] = roll_param(shape, i ? (double)roll(&die, 9, 11) / 10 : 0, &tensors[i]);
  return expect_same(op, type, shape, params, options);
}

TEST(small_calls_equal_the_general_route) {
  static const struct {
    uint32_t op;
    dlrand_type type;
  } kinds[] = {{DLRAND_OP_BITS, DLRAND_UINT32},     {DLRAND_OP_BITS, DLRAND_UINT64},
               {DLRAND_OP_UNIFORM, DLRAND_FLOAT32}, {DLRAND_OP_UNIFORM, DLRAND_FLOAT64},
               {DLRAND_OP_NORMAL, DLRAND_FLOAT32},  {DLRAND_OP_NORMAL, DLRAND_FLOAT64},
               {DLRAND_OP_RANDINT, DLRAND_INT32},   {DLRAND_OP_RANDINT, DLRAND_INT64},
               {DLRAND_OP_BERNOULLI, DLRAND_BOOL},  {DLRAND_OP_BERNOULLI, DLRAND_INT8},
               {DLRAND_OP_NORMAL, DLRAND_FLOAT16},  {DLRAND_OP_GAMMA, DLRAND_FLOAT32}};
  int refused = 0;
  for (size_t trial = 0; trial < TRIALS; trial++)
    refused += !try_call(kinds[trial % COUNT(kinds)].op, kinds[trial % COUNT(kinds)].type);
  assert_in_range(refused, TRIALS / 200, TRIALS / 5);
}

// Every length up to a few steps, so that each route of nx is taken, with odd and even halves.
TEST(nx_runs_equal_the_general_route) {
  static const uint32_t ops[] = {DLRAND_OP_SPLIT, DLRAND_OP_FOLD_IN, DLRAND_OP_UNIFORM,
                                 DLRAND_OP_NORMAL};
  enum { LONGEST = 300 };
  for (size_t trial = 0; trial < COUNT(ops) * LONGEST * 10; trial++) {
    const dlrand_op_info *op = dlrand_describe_op(ops[trial % COUNT(ops)]);
    const bool folds = op->op == DLRAND_OP_FOLD_IN;
    const int64_t length = folds ? 1 : (int64_t)(trial / COUNT(ops) % LONGEST) + 1;
    const int64_t shape[] = {length, 1 + op->writes_keys};
    const dlrand_key key = {"nx", 32, 2, {{roll_bits(&die)}}};
    const dlrand_param params[] = {folds ? dlrand_int((int64_t)roll_bits(&die))
                                         : dlrand_real(roll_value(-1, false)),
                                   dlrand_real(roll_value(0.5, false))};
    uint32_t dense[2 * LONGEST + 1], spread[4 * LONGEST], expected[COUNT(dense)];
    memset(dense, UNTOUCHED, sizeof dense);
    memset(expected, UNTOUCHED, sizeof expected);
    const dlrand_type type = op->writes_keys ? DLRAND_UINT32 : DLRAND_FLOAT32;
    DLTensor outs[] = {dlrand_host_tensor(dense, type, 2, shape),
                       dlrand_host_tensor(spread, type, 2, shape)};
    outs[1].strides = (int64_t[]){2 * shape[1], 2};
    for (size_t i = 0; i < COUNT(outs); i++)
      assert_int_equal(
          dlrand_draw(context, op->op, &key, &outs[i], params, op->param_count, NULL, NULL),
          DLRAND_OK);
    for (int64_t i = 0; i < length * shape[1]; i++) expected[i] = spread[2 * i];
    assert_memory_equal(dense, expected, sizeof dense);
  }
}

// Each element in turn has bounds a few floats apart, or tiny, huge or reversed.
TEST(narrow_bounds_are_judged_as_by_the_full_checks) {
  static const float starts[] = {1, -1, 0, 0x1p-130F, 0x1p-101F, 0x1p59F, -3e38F, 3e38F};
  static const int64_t shape[RANK] = {1, 2, 4};
  int refused = 0;
  for (int trial = 0; trial < 8 * 48 * (int)COUNT(starts); trial++) {
    float lows[8] = {0}, highs[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    const int place = trial % 8, gap = trial / 8 % 48 - 2;
    lows[place] = starts[trial / (8 * 48)];
    highs[place] =
        lows[place] + fmaxf(fabsf(lows[place]) * 0x1p-24F, 0x1p-149F) * (float)(gap * abs(gap));
    const DLTensor low = dlrand_host_tensor(lows, DLRAND_FLOAT32, RANK, shape),
                   high = dlrand_host_tensor(highs, DLRAND_FLOAT32, RANK, shape);
    const dlrand_param params[] = {dlrand_tensor(&low), dlrand_tensor(&high)};
    refused += !expect_same(DLRAND_OP_UNIFORM, DLRAND_FLOAT32, shape, params,
                            (dlrand_options){.size = sizeof(dlrand_options)});
  }
  assert_in_range(refused, 8 * COUNT(starts), COUNT(starts) * 8 * 24);
}

TEST(an_unknown_schedule_is_refused) {
  const dlrand_backend *backend = NULL;
  dlrand_error error = DLRAND_ERROR_INIT;
  assert_int_equal(setenv("DLRAND_CPU_SCHEDULE", "fast", 1), 0);
  assert_int_equal(dlrand_open_backend(context, "cpu", NULL, &backend, &error),
                   DLRAND_INVALID_ARGUMENT);
  assert_non_null(strstr(error.message, "DLRAND_CPU_SCHEDULE is \"fast\""));
  assert_int_equal(unsetenv("DLRAND_CPU_SCHEDULE"), 0);
}

int main(void) {
  if (dlrand_open(NULL, &context, NULL)) return 1;
  const int failed = run_defined_tests(NULL, NULL);
  dlrand_close(context);
  return failed;
}
