// Values against mathematics, not against the reference, so that the two cannot be wrong together;
// and the edges where other libraries are wrong.
#include "conformance/reference/blocks.h"
#include "fixture.h"

#include <float.h>

enum { LENGTH = 1 << 20 };
static const dlrand_key KEY = {"philox", 64, 2, {{42}}};
static const dlrand_type FLOATS[] = {DLRAND_FLOAT16, DLRAND_BFLOAT16, DLRAND_FLOAT32,
                                     DLRAND_FLOAT64};
static uint8_t values[LENGTH * 8], words[LENGTH * 8];

static void draw(uint32_t op, dlrand_type type, void *out, dlrand_param first, dlrand_param second,
                 const dlrand_options *options) {
  const DLTensor tensor = TENSOR(out, type, LENGTH);
  assert_ok(dlrand_draw(context, op, &KEY, &tensor, (dlrand_param[]){first, second},
                        dlrand_describe_op(op)->param_count, options, &error));
}

// Draws 8 values whose first block is `block`.
static void draw_forced(uint32_t op, dlrand_type type, ref_block block, dlrand_param first,
                        dlrand_param second) {
  const ref_stream stream =
      ref_stream_giving(block, 1, 0, 0, op == DLRAND_OP_BERNOULLI ? op << 16 : 0);
  const DLTensor out = TENSOR(values, type, 8);
  const dlrand_request request = {.size = sizeof request,
                                  .op = op,
                                  .key = {"philox", 64, 2, {{stream.key.seed, stream.key.offset}}},
                                  .out = &out,
                                  .param_count = dlrand_describe_op(op)->param_count,
                                  .params = (dlrand_param[]){first, second},
                                  .counter_xor = stream.counter_xor};
  const dlrand_backend *cpu = NULL;
  assert_ok(dlrand_open_backend(context, "cpu", NULL, &cpu, &error));
  assert_ok(dlrand_find_generator(cpu->plugin, "philox")->generate(cpu->device, &request, &error));
  dlrand_close_backend(cpu);
}

static uint64_t bits_at(const uint8_t *array, dlrand_type type, size_t i) {
  return dlrand_load_unsigned(array + i * dlrand_dtype(type).bits / 8, dlrand_dtype(type).bits);
}

static double real_at(const uint8_t *array, dlrand_type type, size_t i) {
  return dlrand_load_real(array + i * dlrand_dtype(type).bits / 8, dlrand_dtype(type));
}

// Within 4.5 standard deviations of a binomial's mean.
static void assert_share(int count, int trials, double p) {
  if (fabs(count - trials * p) > 4.5 * sqrt(trials * p * (1 - p)))
    fail_msg("the share is %g, not %g", (double)count / trials, p);
}

// Folded to the first quarter turn, which is exact, so that zeros keep their relative accuracy.
static long double sine_of_turns(long double turns) {
  const long double part = fmodl(turns, 0.5L);
  return (fmodl(turns, 1) < 0.5L ? 1 : -1) * sinl(2 * M_PIl * fminl(part, 0.5L - part));
}

// The error in ulp of `value`, element `lane` of the pair drawn from the two words.
static double normal_error(double value, uint64_t radius, uint64_t angle, size_t lane, bool wide) {
  // Above 2^63 the half is lost even in a long double; an odd last bit rounds the same way.
  const long double centre = radius >> 63 ? (long double)(radius | 1) : (long double)radius + 0.5L;
  const double u = wide ? (double)(centre * 0x1p-64L) : (float)radius * 0x1p-32F + 0x1p-33F;
  const long double turns = wide ? (angle >> 11) * 0x1p-53L : (angle >> 8) * 0x1p-24L;
  const long double exact = sqrtl(-2 * logl(u)) * sine_of_turns(turns + (lane ? 0 : 0.25L));
  if (exact == 0) return value == 0 ? 0 : INFINITY;
  return (double)ldexpl(fabsl(value - exact), (wide ? 52 : 23) - ilogbl(exact));
}

TEST(normals_are_within_4_ulp_of_the_exact_transform) {
  _Static_assert(LDBL_MANT_DIG >= 64, "long double must be more precise than double");
  for (int wide = 0; wide < 2; wide++) {
    const dlrand_type type = wide ? DLRAND_FLOAT64 : DLRAND_FLOAT32;
    draw(DLRAND_OP_NORMAL, type, values, dlrand_real(0), dlrand_real(1), NULL);
    draw(DLRAND_OP_BITS, wide ? DLRAND_UINT64 : DLRAND_UINT32, words, dlrand_int(0), dlrand_int(0),
         NULL);
    double worst = 0;
    for (size_t i = 0; i < LENGTH; i++) {
      const double ulps = normal_error(real_at(values, type, i), bits_at(words, type, i & ~1UL),
                                       bits_at(words, type, i | 1), i % 2, wide);
      assert_true(ulps <= 4);
      worst = fmax(worst, ulps);
    }
    print_message("%s: at most %.2f ulp\n", dlrand_type_name(type), worst);
  }
}

// Radii at every power of two and next to 1, and angles next to every eighth of a turn.
TEST(extreme_float64_normals_are_as_accurate) {
  for (int shift = 0; shift < 128; shift++)
    for (uint64_t corner = 0; corner < 24; corner++) {
      const uint64_t radius =
          shift < 64 ? UINT64_MAX >> shift >> 1 : ~(UINT64_MAX >> (shift - 64) >> 1);
      const uint64_t angle = (corner / 3 << 61) + ((corner % 3 - 1) << 11);
      const ref_block block = {
          {(uint32_t)(radius >> 32), (uint32_t)radius, (uint32_t)(angle >> 32), (uint32_t)angle}};
      draw_forced(DLRAND_OP_NORMAL, DLRAND_FLOAT64, block, dlrand_real(0), dlrand_real(1));
      for (size_t lane = 0; lane < 2; lane++)
        assert_true(
            normal_error(real_at(values, DLRAND_FLOAT64, lane), radius, angle, lane, true) <= 4);
    }
}

TEST(uniform_never_returns_high) {
  draw(DLRAND_OP_UNIFORM, DLRAND_BFLOAT16, values, dlrand_real(100), dlrand_real(101), NULL);
  int lows = 0;
  for (size_t i = 0; i < LENGTH; i++) {
    const double value = real_at(values, DLRAND_BFLOAT16, i);
    assert_true(value == 100 || value == 100.5);
    lows += value == 100;
  }
  assert_share(lows, LENGTH, 65.0 / 256); // The tie at a quarter goes to 100.
  const dlrand_key rounds_up = {"philox", 64, 2, {{42, 6244205}}};
  float value = 0;
  const DLTensor out = TENSOR(&value, DLRAND_FLOAT32, 1);
  assert_ok(
      dlrand_uniform(context, &rounds_up, &out, dlrand_real(1), dlrand_real(2), NULL, &error));
  assert_true(value == nextafterf(2, 0));
}

TEST(precision_keeps_the_noise) {
  draw(DLRAND_OP_NORMAL, DLRAND_FLOAT32, words, dlrand_real(0.1), dlrand_real(3), NULL);
  for (size_t narrow = 0; narrow < 2; narrow++) {
    const dlrand_type type = FLOATS[narrow];
    draw(DLRAND_OP_NORMAL, type, values, dlrand_real(0.1), dlrand_real(3), NULL);
    for (size_t i = 0; i < LENGTH; i++)
      assert_true(real_at(values, type, i) ==
                  dlrand_round_real(real_at(words, DLRAND_FLOAT32, i), dlrand_dtype(type)));
  }
}

static int count_true(dlrand_param p, int draws) {
  int count = 0;
  for (int i = 0; i < draws; i++) {
    draw(DLRAND_OP_BERNOULLI, DLRAND_BOOL, values, p, p,
         OPTIONS(.index_origin = (uint64_t)i * LENGTH));
    for (size_t j = 0; j < LENGTH; j++) count += values[j];
  }
  return count;
}

TEST(small_probabilities_keep_their_rate) {
  uint16_t thousandth = 0x3a83;
  const DLTensor p = dlrand_host_tensor(&thousandth, DLRAND_BFLOAT16, 0, NULL);
  assert_share(count_true(dlrand_tensor(&p), 16), 16 * LENGTH, 0x1.06p-10);
  // Below 2^-16, so that only ties can be true.
  assert_share(count_true(dlrand_real(5e-6), 64), 64 * LENGTH, 5e-6);
  assert_int_equal(count_true(dlrand_real(0), 1), 0);
  assert_int_equal(count_true(dlrand_real(1), 1), LENGTH);
}

TEST(seeds_and_data_keep_all_64_bits) {
  uint64_t firsts[4];
  for (uint64_t i = 0; i < 4; i++) {
    const uint64_t number = (i % 2 << 32) + 1;
    dlrand_key key;
    assert_ok(i < 2 ? dlrand_make_key(context, "philox", number, &key, &error)
                    : dlrand_fold_in(context, &KEY, number, &key, &error));
    const DLTensor out = TENSOR(&firsts[i], DLRAND_UINT64, 1);
    assert_ok(dlrand_bits(context, &key, &out, NULL, &error));
  }
  assert_int_not_equal(firsts[0], firsts[1]);
  assert_int_not_equal(firsts[2], firsts[3]);
}

// A plain remainder would give the values below `favoured` one chance more than the rest.
static void check_unbiased(dlrand_type type, uint64_t size, uint64_t favoured) {
  draw(DLRAND_OP_RANDINT, type, values, dlrand_int(0), dlrand_uint(size), NULL);
  int below = 0;
  for (size_t i = 0; i < LENGTH; i++) {
    assert_true(bits_at(values, type, i) < size);
    below += bits_at(values, type, i) < favoured;
  }
  assert_share(below, LENGTH, (double)favoured / (double)size);
}

TEST(randint_has_no_modulo_bias) {
  check_unbiased(DLRAND_INT32, 1000000000, 294967296);
  check_unbiased(DLRAND_UINT32, 3ULL << 30, 1ULL << 30);
  check_unbiased(DLRAND_UINT64, 3ULL << 62, 1ULL << 62);
}

TEST(randint_spans_each_whole_type) {
  for (dlrand_type type = DLRAND_INT8; type <= DLRAND_UINT64; type++) {
    const DLDataType dtype = dlrand_dtype(type);
    const uint64_t sign = (uint64_t)(dtype.code == kDLInt) << (dtype.bits - 1);
    const dlrand_param low = dlrand_int((int64_t)(0 - sign));
    const dlrand_param high = dlrand_uint((UINT64_MAX >> (64 - dtype.bits)) - sign);
    draw(DLRAND_OP_RANDINT, type, values, low, high, OPTIONS(.flags = DLRAND_INCLUSIVE_HIGH));
    draw(DLRAND_OP_BITS, type, words, low, high, NULL);
    for (size_t i = 0; i < LENGTH; i++)
      assert_true(bits_at(values, type, i) == (bits_at(words, type, i) ^ sign));
  }
}

TEST(endpoint_words_stay_inside_the_support) {
  for (uint32_t pattern = 0; pattern < 16; pattern++) {
    ref_block block;
    for (int i = 0; i < 4; i++) block.w[i] = pattern >> i & 1 ? UINT32_MAX : 0;
    for (size_t each = 0; each < COUNT(FLOATS); each++) {
      const dlrand_type type = FLOATS[each];
      draw_forced(DLRAND_OP_UNIFORM, type, block, dlrand_real(1), dlrand_real(2));
      for (size_t i = 0; i < 4; i++)
        assert_true(real_at(values, type, i) >= 1 && real_at(values, type, i) < 2);
      draw_forced(DLRAND_OP_NORMAL, type, block, dlrand_real(0), dlrand_real(1));
      for (size_t i = 0; i < 4; i++) assert_true(fabs(real_at(values, type, i)) <= 9.5);
      if (!pattern) assert_true(real_at(values, type, 0) > 6.7); // The block was really forced.
      const double huge = type == DLRAND_FLOAT64 ? 1e308 : type == DLRAND_FLOAT16 ? 6e4 : 3e38;
      draw_forced(DLRAND_OP_NORMAL, type, block, dlrand_real(0), dlrand_real(huge));
      for (size_t i = 0; i < 4; i++) assert_true(isfinite(real_at(values, type, i)));
    }
    draw_forced(DLRAND_OP_RANDINT, DLRAND_UINT8, block, dlrand_int(5), dlrand_int(12));
    for (size_t i = 0; i < 4; i++) assert_in_range(values[i], 5, 11);
    for (int p = 0; p < 2; p++) {
      draw_forced(DLRAND_OP_BERNOULLI, DLRAND_BOOL, block, dlrand_int(p), dlrand_int(0));
      for (size_t i = 0; i < 8; i++) assert_int_equal(values[i], p);
    }
  }
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
