// A law is refused where more than 2^-32 of it would not fit the dtype. R's distribution functions
// give that share.
#include "core/tests/fixture.h"

#include <dlrand/values.h>

#include <Rmath.h>
#include <float.h>

static const dlrand_key KEY = {"philox", 64, 2, {{42}}};

static double beyond(uint32_t op, const double *p, double most) {
  switch (op) {
    case DLRAND_OP_NORMAL: return pnorm(most, p[0], p[1], 0, 0) + pnorm(-most, p[0], p[1], 1, 0);
    case DLRAND_OP_CAUCHY:
      return pcauchy(most, p[0], p[1], 0, 0) + pcauchy(-most, p[0], p[1], 1, 0);
    case DLRAND_OP_LOGISTIC:
      return plogis(most, p[0], p[1], 0, 0) + plogis(-most, p[0], p[1], 1, 0);
    case DLRAND_OP_LAPLACE:
      return (pexp(most - p[0], p[1], 0, 0) + pexp(most + p[0], p[1], 0, 0)) / 2;
    case DLRAND_OP_GUMBEL:
      return pexp(exp((p[0] - most) / p[1]), 1, 1, 0) + pexp(exp((p[0] + most) / p[1]), 1, 0, 0);
    case DLRAND_OP_TRUNCATED_NORMAL:
      return exp(pnorm(most, p[2], p[3], 0, 1) - pnorm(p[0], p[2], p[3], 0, 1));
    case DLRAND_OP_EXPONENTIAL: return pexp(most, p[0], 0, 0);
    case DLRAND_OP_LOGNORMAL: return plnorm(most, p[0], p[1], 0, 0);
    case DLRAND_OP_GAMMA: return pgamma(most, p[0], p[1], 0, 0);
    case DLRAND_OP_CHISQUARE: return pchisq(most, p[0], 0, 0);
    case DLRAND_OP_LOGGAMMA: return pexp(most, 1 / p[0], 0, 0) / gammafn(1 + fmin(p[0], 1));
    case DLRAND_OP_STUDENT_T: return 2 * pt(most, p[0], 0, 0);
    case DLRAND_OP_GEOMETRIC: return pgeom(most - 1, p[0], 0, 0);
    default: return ppois(most, p[0], 0, 0);
  }
}

typedef struct sweep {
  uint32_t op;
  dlrand_type type;
  int param; // It goes from `params`' value, which fits, to `last`, which does not.
  double params[DLRAND_MAX_PARAMS], last;
} sweep;

static double most_of(dlrand_type type) {
  if (type == DLRAND_FLOAT16) return 65520; // Values below this round to 65504.
  if (type == DLRAND_FLOAT64) return DBL_MAX;
  return type == DLRAND_FLOAT32 ? FLT_MAX : (double)dlrand_output_of(dlrand_dtype(type)).most;
}

// A scalar and a tensor's element must get the same answer.
static bool is_refused(const sweep *law, const double *values) {
  const uint32_t count = dlrand_describe_op(law->op)->param_count;
  const DLTensor out = TENSOR(&(uint64_t){0}, law->type, 1);
  const DLTensor element = TENSOR((void *)&values[law->param], DLRAND_FLOAT64, 1);
  dlrand_param params[DLRAND_MAX_PARAMS];
  for (uint32_t i = 0; i < count; i++) params[i] = dlrand_real(values[i]);
  const dlrand_status status =
      dlrand_draw(context, law->op, &KEY, &out, params, count, NULL, &error);
  if (status != DLRAND_OK) assert_contains(error.message, "would not fit");
  assert_ok(dlrand_draw(context, law->op, &KEY, &out, params, count,
                        OPTIONS(.check_flags = DLRAND_NO_CHECK), &error));
  params[law->param] = dlrand_tensor(&element);
  assert_int_equal(dlrand_draw(context, law->op, &KEY, &out, params, count, NULL, &error), status);
  return status != DLRAND_OK;
}

static void the_threshold_is_two_to_the_minus_32(void **state) {
  (void)state;
  static const sweep laws[] = {
      {DLRAND_OP_NORMAL, DLRAND_FLOAT16, 1, {0, 1}, 6e4},
      {DLRAND_OP_NORMAL, DLRAND_FLOAT16, 0, {-1, 2048}, -65000},
      {DLRAND_OP_NORMAL, DLRAND_FLOAT32, 1, {1e38, 1}, 3e38},
      {DLRAND_OP_CAUCHY, DLRAND_FLOAT16, 1, {0, 1e-7}, 1},
      {DLRAND_OP_CAUCHY, DLRAND_FLOAT32, 1, {0, 1}, 1e35},
      {DLRAND_OP_LOGISTIC, DLRAND_FLOAT16, 1, {2048, 1}, 6e4},
      {DLRAND_OP_LAPLACE, DLRAND_FLOAT16, 1, {-2048, 1}, 6e4},
      {DLRAND_OP_GUMBEL, DLRAND_FLOAT16, 1, {2048, 1}, 6e4},
      {DLRAND_OP_GUMBEL, DLRAND_FLOAT16, 1, {-6e4, 1}, 6e4},
      {DLRAND_OP_TRUNCATED_NORMAL, DLRAND_FLOAT16, 3, {0, INFINITY, 5, 1}, 6e4},
      {DLRAND_OP_TRUNCATED_NORMAL, DLRAND_FLOAT16, 3, {65000, INFINITY, 0, 1}, 6e4},
      {DLRAND_OP_EXPONENTIAL, DLRAND_FLOAT16, 0, {1}, 6e4},
      {DLRAND_OP_LOGNORMAL, DLRAND_FLOAT16, 1, {4, 0.1}, 9},
      {DLRAND_OP_LOGNORMAL, DLRAND_FLOAT32, 0, {1, 10}, 99},
      {DLRAND_OP_GAMMA, DLRAND_FLOAT16, 0, {0.1, 128}, 1e5},
      {DLRAND_OP_GAMMA, DLRAND_FLOAT16, 1, {0.3, 1}, 6e4},
      {DLRAND_OP_GAMMA, DLRAND_FLOAT32, 1, {1e12, 1}, 1e30},
      {DLRAND_OP_CHISQUARE, DLRAND_FLOAT16, 0, {1}, 1e5},
      {DLRAND_OP_LOGGAMMA, DLRAND_FLOAT16, 0, {1}, 1e-6},
      {DLRAND_OP_STUDENT_T, DLRAND_FLOAT16, 0, {9}, 0.5},
      {DLRAND_OP_STUDENT_T, DLRAND_FLOAT32, 0, {9}, 0.01},
      {DLRAND_OP_STUDENT_T, DLRAND_FLOAT64, 0, {9}, 0.001},
      {DLRAND_OP_GEOMETRIC, DLRAND_INT8, 0, {1}, 0.01},
      {DLRAND_OP_GEOMETRIC, DLRAND_INT32, 0, {1}, 1e-10},
      {DLRAND_OP_POISSON, DLRAND_INT8, 0, {1}, 126},
      {DLRAND_OP_POISSON, DLRAND_UINT8, 0, {1}, 250},
      {DLRAND_OP_POISSON, DLRAND_INT32, 0, {1}, 2147483000},
  };
  enum { STEPS = 3000 };
  for (const sweep *law = laws; law < laws + COUNT(laws); law++) {
    double values[DLRAND_MAX_PARAMS];
    memcpy(values, law->params, sizeof values);
    const double first = law->params[law->param];
    for (int step = 0; step <= STEPS; step++) {
      values[law->param] = first * pow(law->last / first, (double)step / STEPS);
      const double share = beyond(law->op, values, most_of(law->type)) * 0x1p32;
      const bool refused = is_refused(law, values);
      if ((refused ? share < 0.9 : share > 1.001) || (step % STEPS == 0 && refused != (step > 0)))
        fail_msg("%s to %s at %g, with %g * 2^-32 beyond, is %s", dlrand_describe_op(law->op)->name,
                 dlrand_type_name(law->type), values[law->param], share,
                 refused ? "refused" : "drawn");
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_threshold_is_two_to_the_minus_32)};
  return cmocka_run_group_tests(tests, open_context, close_context);
}
