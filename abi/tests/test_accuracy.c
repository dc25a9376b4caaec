// The kernel's maths against higher precision.
//
// The bound on the float32 normal's error is from every radius and every angle. Their product
// rounds once, so relative errors of r and a, in units of 2^-24, put it within r + a + 1/2 ulp.
#include "support/test_list.h"

#include <dlrand/kernel/philox.h>
#include <dlrand/kernel/reals.h>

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

TEST(every_float32_normal_is_within_4_ulp) {
  const double radius = worst_radius_error(), angle = worst_angle_error();
  print_message("radius %.3f + angle %.3f + 0.5 = %.3f ulp\n", radius, angle, radius + angle + 0.5);
  assert_true(radius + angle + 0.5 <= 4);
}

// In units of the last place of a type with that precision and least exponent.
static double ulps(long double value, long double exact, int precision, int least) {
  const int exponent = ilogbl(exact);
  return (double)ldexpl(fabsl(value - exact),
                        precision - 1 - (exponent < least ? least : exponent));
}

TEST(exp_is_within_2_ulp_and_the_exponential_draw_within_4) {
  double worst[4] = {0};
  for (uint64_t i = 0; i < 1 << 21; i++) {
    const dlrand_block x = dlrand_philox(7, dlrand_make_block(i, 0));
    const double unit = dlrand_unit64(dlrand_block_long(x, 0));
    const float narrow = (float)(unit * 192.5 - 104);
    const double wide = unit * 1455 - 746;
    worst[0] = worse(worst[0], ulps(dlrand_exp32(narrow), expl(narrow), 24, -126));
    worst[1] = worse(worst[1], ulps(dlrand_exp64(wide), expl(wide), 53, -1022));
    // The shift reaches both tails.
    const int64_t word = (int64_t)dlrand_block_long(x, 1) >> i % 64, top = word >> 32;
    const long double v32 = ((long double)top + 0.5L) * 0x1p-32L,
                      v64 = ((long double)word + 0.5L) * 0x1p-64L;
    worst[2] = worse(worst[2], ulps(dlrand_standard_exponential32((uint32_t)top),
                                    v32 < 0 ? -log1pl(v32) : -logl(v32), 24, -126));
    worst[3] = worse(worst[3], ulps(dlrand_standard_exponential64((uint64_t)word),
                                    v64 < 0 ? -log1pl(v64) : -logl(v64), 53, -1022));
  }
  print_message("exp %.2f and %.2f ulp; the draw %.2f and %.2f\n", worst[0], worst[1], worst[2],
                worst[3]);
  for (int i = 0; i < 4; i++) assert_true(worst[i] <= (i < 2 ? 2 : 4));
  assert_true(dlrand_exp32(89) == INFINITY && dlrand_exp32(-INFINITY) == 0);
  assert_true(dlrand_exp64(710) == INFINITY && dlrand_exp64(-INFINITY) == 0);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
