// DLRAND_CHECK_ELEMENTS refuses the elements that would give a marker, and no others.
#include "fixture.h"
#include "support/dice.h"

#include <dlrand/ops.h>

#include <math.h>

static const dlrand_key KEY = {"philox", 64, 2, {{42}}};
static const dlrand_options CHECKED = {.size = sizeof CHECKED,
                                       .check_flags = DLRAND_CHECK_ELEMENTS};

static void names_the_element_and_writes_nothing(void **state) {
  (void)state;
  float values[6] = {0}, stds[6] = {1, 2, 3, 4, -5, 6};
  const DLTensor out = TENSOR(values, DLRAND_FLOAT32, 2, 3);
  DLTensor std = TENSOR(stds, DLRAND_FLOAT32, 2, 3);
  assert_invalid(
      dlrand_normal(context, &KEY, &out, dlrand_int(0), dlrand_tensor(&std), &CHECKED, &error),
      "at index (1, 1), std is -5");
  std.strides = LIST(1, 2);
  assert_invalid(
      dlrand_normal(context, &KEY, &out, dlrand_int(0), dlrand_tensor(&std), &CHECKED, &error),
      "at index (0, 2), std is -5");
  assert_memory_equal(values, (float[6]){0}, sizeof values);
  std.strides = LIST(5, 0); // It steps over the bad one.
  assert_ok(
      dlrand_normal(context, &KEY, &out, dlrand_int(0), dlrand_tensor(&std), &CHECKED, &error));
}

static void agrees_with_the_markers(void **state) {
  (void)state;
  static const double odd[] = {0, -0.0, -1, 1e-30, 1e30, 1e300, INFINITY, -INFINITY, NAN, -NAN};
  dice luck = {7, 0};
  int refusals = 0, draws = 0;
  for (uint32_t code = DLRAND_OP_UNIFORM; code <= DLRAND_OP_STUDENT_T; code++) {
    const dlrand_op_info *op = dlrand_describe_op(code);
    for (int round = 0; op->types == DLRAND_FLOAT_TYPES && round < 300; round++, draws++) {
      double given[DLRAND_MAX_PARAMS][3];
      DLTensor tensors[DLRAND_MAX_PARAMS];
      dlrand_param params[DLRAND_MAX_PARAMS];
      const int64_t shapes[2][2] = {{3, 1}, {1, 3}};
      for (uint32_t i = 0; i < op->param_count; i++) {
        for (int k = 0; k < 3; k++)
          given[i][k] = roll(&luck, 0, 11) ? 1 + 2 * i + (double)roll(&luck, 0, 1) + k / 2.0
                                           : odd[roll(&luck, 0, COUNT(odd) - 1)];
        tensors[i] = dlrand_host_tensor(given[i], DLRAND_FLOAT64, 2, shapes[roll(&luck, 0, 1)]);
        params[i] = dlrand_tensor(&tensors[i]);
      }
      float values[9];
      const DLTensor out = TENSOR(values, DLRAND_FLOAT32, 3, 3);
      assert_ok(dlrand_draw(context, code, &KEY, &out, params, op->param_count, NULL, &error));
      bool marked = false;
      for (size_t i = 0; i < COUNT(values); i++) marked |= isnan(values[i]);
      assert_int_equal(
          dlrand_draw(context, code, &KEY, &out, params, op->param_count, &CHECKED, &error),
          marked ? DLRAND_INVALID_ARGUMENT : DLRAND_OK);
      refusals += marked;
    }
  }
  assert_in_range(refusals, draws / 10, draws / 2);
}

static void integer_bounds_are_exact_and_the_generators_own(void **state) {
  (void)state;
  int64_t values[2], lows[2] = {-3, INT64_MAX - 1};
  uint64_t highs[2] = {0, (uint64_t)1 << 63};
  const DLTensor out = TENSOR(values, DLRAND_INT64, 2), low = TENSOR(lows, DLRAND_INT64, 2),
                 high = TENSOR(highs, DLRAND_UINT64, 2);
  const dlrand_param bounds[] = {dlrand_tensor(&low), dlrand_tensor(&high)};
  assert_ok(dlrand_draw(context, DLRAND_OP_RANDINT, &KEY, &out, bounds, 2, &CHECKED, &error));
  highs[1] = INT64_MAX - 1;
  assert_invalid(dlrand_draw(context, DLRAND_OP_RANDINT, &KEY, &out, bounds, 2, &CHECKED, &error),
                 "at index (1), high is 9223372036854775806");
  dlrand_key jax;
  assert_ok(dlrand_make_key(context, "threefry", 1, &jax, &error));
  assert_ok(dlrand_draw(context, DLRAND_OP_RANDINT, &jax, &out, bounds, 2, &CHECKED, &error));
}

static void rows_are_checked_but_not_logits(void **state) {
  (void)state;
  int32_t picks[3];
  float weights[4] = {1, 0, -0.0F, 0}, reals[2], factor[4] = {1, NAN, 2, 3};
  const DLTensor out = TENSOR(picks, DLRAND_INT32, 3), p = TENSOR(weights, DLRAND_FLOAT32, 4);
  assert_ok(dlrand_choice(context, &KEY, &out, dlrand_int(4), &p, true, &CHECKED, &error));
  assert_invalid(dlrand_choice(context, &KEY, &out, dlrand_int(4), &p, false, &CHECKED, &error),
                 "p has 1 above 0 among its weights, but the output needs 3");
  const dlrand_key nx = {"nx", 32, 2, {{42}}};
  assert_ok(dlrand_choice(context, &nx, &out, dlrand_int(4), &p, false, &CHECKED, &error));
  assert_true(picks[0] == 0 && picks[1] > 0 && picks[2] > 0);
  weights[0] = 0;
  assert_invalid(dlrand_choice(context, &KEY, &out, dlrand_int(4), &p, true, &CHECKED, &error),
                 "no weight above 0");
  weights[3] = NAN;
  assert_invalid(dlrand_choice(context, &KEY, &out, dlrand_int(4), &p, true, &CHECKED, &error),
                 "p has nan");
  assert_ok(dlrand_categorical(context, &KEY, &out, &p, dlrand_int(1), &CHECKED, &error));
  assert_int_equal(picks[0], -1);

  const DLTensor pair = TENSOR(reals, DLRAND_FLOAT32, 2), row = TENSOR(weights, DLRAND_FLOAT32, 2),
                 matrix = TENSOR(factor, DLRAND_FLOAT32, 2, 2);
  assert_invalid(dlrand_dirichlet(context, &KEY, &pair, &row, &CHECKED, &error), "alpha has 0");
  assert_ok(dlrand_multivariate_normal(context, &KEY, &pair, &row, &matrix, &CHECKED, &error));
  factor[2] = INFINITY;
  assert_invalid(dlrand_multivariate_normal(context, &KEY, &pair, &row, &matrix, &CHECKED, &error),
                 "at index (1), cholesky has inf");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_the_element_and_writes_nothing),
      cmocka_unit_test(agrees_with_the_markers),
      cmocka_unit_test(integer_bounds_are_exact_and_the_generators_own),
      cmocka_unit_test(rows_are_checked_but_not_logits),
  };
  return cmocka_run_group_tests(tests, open_context, close_context);
}
