// A bound on the float32 normal's error, from every radius and every angle. Their product rounds
// once, so relative errors of r and a, in units of 2^-24, put it within r + a + 1/2 ulp.
#include "support/testing.h"

#include <dlrand/kernel/normal.h>

static double relative_error(float value, double exact) {
  if (exact == 0) return value == 0 ? 0 : INFINITY;
  return fabs((value - exact) / exact) * 0x1p24;
}

// NaN counts as worst.
static double worse(double worst, double error) {
  return isnan(error) ? INFINITY : fmax(worst, error);
}

// Words with at most 24 significant bits give every value that a word can round to, but for 2^32.
static double worst_radius_error(void) {
  double worst = relative_error(dlrand_radius32(UINT32_MAX), 0);
  for (uint64_t word = 0, step = 1; word <= UINT32_MAX; word += step) {
    const double u = (float)((double)word * 0x1p-32 + 0x1p-33);
    worst = worse(worst, relative_error(dlrand_radius32((uint32_t)word), sqrt(-2 * log(u))));
    if (word == step << 24) step *= 2;
  }
  return worst;
}

// Folded to the first quarter turn, so that the argument's rounding does not matter near zeros.
static double exact_sine(uint32_t turns) {
  const uint32_t half = turns % (1U << 23), folded = half > 1U << 22 ? (1U << 23) - half : half;
  return (turns >> 23 & 1 ? -1 : 1) * sin(M_PI * folded * 0x1p-23);
}

static double worst_angle_error(void) {
  double worst = 0;
  for (uint32_t turns = 0; turns < 1U << 24; turns++) {
    const dlrand_pair32 unit = dlrand_cos_sin32(turns << 8 | (turns & 0xff));
    worst = worse(worst, relative_error(unit.first, exact_sine(turns + (1U << 22))));
    worst = worse(worst, relative_error(unit.second, exact_sine(turns)));
  }
  return worst;
}

static void every_float32_normal_is_within_4_ulp(void **state) {
  (void)state;
  const double radius = worst_radius_error(), angle = worst_angle_error();
  print_message("radius %.3f + angle %.3f + 0.5 = %.3f ulp\n", radius, angle, radius + angle + 0.5);
  assert_true(radius + angle + 0.5 <= 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_float32_normal_is_within_4_ulp)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
