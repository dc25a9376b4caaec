// Small probabilities, large parameters, far tails and wide ranges. test_laws judges whole laws;
// these keep the plain figures that other libraries miss.
#include "histogram.h"

#include <Rmath.h>
#include <stdlib.h>

static double values[CHUNK];

// Of the values minus `centre`.
typedef struct summary {
  double count, mean, square;
} summary;

static summary summarise(sampler s, double centre) {
  summary result = {EDGE_SAMPLES, 0, 0};
  for (size_t done = 0; done < EDGE_SAMPLES; done += CHUNK) {
    draw_chunk(s, fresh_key(), values);
    for (size_t i = 0; i < CHUNK; i++) {
      result.mean += (values[i] - centre) / EDGE_SAMPLES;
      result.square += (values[i] - centre) * (values[i] - centre) / EDGE_SAMPLES;
    }
  }
  return result;
}

// `kurtosis` is the fourth moment over the variance squared, or 0 to judge only the mean.
static void expect_moments(sampler s, double mean, double variance, double kurtosis) {
  const summary seen = summarise(s, mean);
  judge_z("the mean", seen.mean / sqrt(variance / seen.count));
  if (kurtosis > 0)
    judge_z("the variance", (seen.square / variance - 1) / sqrt((kurtosis - 1) / seen.count));
  expect_lawful("%s", sampler_text(s).text);
}

SEEDED_TEST(far_tails_keep_their_mean) {
  const double starts[] = {5.5, 9, 40}; // The first has the mean 5.671.
  for (size_t i = 0; i < COUNT(starts); i++) {
    const double a = starts[i];
    const double mean = exp(dnorm(a, 0, 1, true) - pnorm(a, 0, 1, false, true));
    for (size_t t = 0; t < COUNT(FLOATS); t++) {
      const sampler upper = SAMPLER(TRUNCATED_NORMAL, FLOATS[t], a, 1e6, 0, 1);
      const sampler lower = SAMPLER(TRUNCATED_NORMAL, FLOATS[t], -1e6, -a, 0, 1);
      if (t < 2) {
        expect_moments(upper, mean, 1 - mean * (mean - a), 0);
        expect_moments(lower, -mean, 1 - mean * (mean - a), 0);
      } else { // Rounding moves the mean.
        expect_own_law(upper, EDGE_SAMPLES);
        expect_own_law(lower, EDGE_SAMPLES);
      }
    }
  }
}

SEEDED_TEST(large_parameters_keep_their_variance) {
  const double sizes[] = {1e8, 1e12, 0x1p50};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    const double n = sizes[i];
    expect_moments(SAMPLER(POISSON, DLRAND_INT64, n), n, n, 3);
    expect_moments(SAMPLER(BINOMIAL, DLRAND_INT64, n, 0.75), n * 0.75, n * 0.1875, 3);
    expect_moments(SAMPLER(GEOMETRIC, DLRAND_INT64, 16 / n), n / 16, n / 16 * (n / 16 - 1), 9);
    for (size_t t = i > 0; t < 2; t++) { // float32 cannot resolve the wider two.
      expect_moments(SAMPLER(GAMMA, FLOATS[t], n, 1), n, n, 3);
      expect_moments(SAMPLER(CHISQUARE, FLOATS[t], n), n, 2 * n, 3);
      expect_moments(SAMPLER(BETA, FLOATS[t], n, n), 0.5, 0.25 / (2 * n + 1), 3);
      expect_moments(SAMPLER(STUDENT_T, FLOATS[t], n), 0, n / (n - 2), 3);
    }
  }
}

// The parameter `at` is a tensor of the given dtype, and must count at its exact value.
static void expect_law_with_tensor(sampler s, size_t at, dlrand_type type, size_t samples) {
  static uint64_t data[CHUNK];
  uint16_t bits = 0;
  store_values(type, &s.params[at], 1, &bits);
  s.params[at] = rounded(type, s.params[at]);
  const DLTensor tensor = dlrand_host_tensor(&bits, type, 0, NULL);
  sampler_params params;
  make_params(s, &params);
  params.list[at] = dlrand_tensor(&tensor);
  histogram h;
  histogram_start(&h, s);
  while (h.total < samples) {
    draw(s.op, fresh_key(), TENSOR(data, s.type, CHUNK), params.list);
    load_values(s.type, data, CHUNK, values);
    histogram_add(&h, values);
  }
  judge_histogram(&h);
  expect_lawful("%s from %s", sampler_text(s).text, dlrand_type_name(type));
}

SEEDED_TEST(small_probabilities_keep_their_rate) {
  for (size_t t = 2; t < COUNT(FLOATS); t++) {
    const dlrand_type type = FLOATS[t];
    expect_law_with_tensor(SAMPLER(DROPOUT, type, 1, 0.001), 1, type, CENTRAL_SAMPLES);
    expect_law_with_tensor(SAMPLER(DROPOUT, type, 1, 0.996), 1, type, CENTRAL_SAMPLES);
    expect_law_with_tensor(SAMPLER(GEOMETRIC, DLRAND_INT32, 0.001), 0, type, EDGE_SAMPLES);
    expect_law_with_tensor(SAMPLER(POISSON, DLRAND_INT32, 0.001), 0, type, CENTRAL_SAMPLES);
    expect_law_with_tensor(SAMPLER(BINOMIAL, DLRAND_INT32, 1e3, 0.001), 1, type, EDGE_SAMPLES);
    expect_law_with_tensor(SAMPLER(BINOMIAL, DLRAND_INT64, 1e12, 2e-7), 1, type, EDGE_SAMPLES);
  }
  // Below 2^-16, where dropout's first digit cannot decide, and below 2^-53, where 1 - p is 1.
  expect_own_law(SAMPLER(DROPOUT, DLRAND_FLOAT32, 1, 5e-6), 16 * (size_t)CENTRAL_SAMPLES);
  expect_own_law(SAMPLER(DROPOUT, DLRAND_FLOAT32, 1, 1 - 5e-6), 16 * (size_t)CENTRAL_SAMPLES);
  expect_own_law(SAMPLER(BINOMIAL, DLRAND_INT64, 0x1p50, 1e-17), EDGE_SAMPLES);
}

static int compare(const void *a, const void *b) {
  const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

// At the start, the middle and the end of the range.
SEEDED_TEST(wide_ranges_use_every_bit_and_never_repeat) {
  enum { WINDOWS = 3, TOTAL = WINDOWS * CHUNK };
  static uint64_t picks[TOTAL];
  const uint64_t sizes[] = {(1ULL << 32) + 1, 1000000000000, (1ULL << 63) - 1, 1ULL << 63};
  for (size_t i = 0; i < COUNT(sizes); i++)
    for (int method = 0; method < 3; method++) {
      const uint64_t n = sizes[i];
      const dlrand_key key = fresh_key();
      const bool replace = method == 2;
      for (size_t w = 0; w < WINDOWS; w++)
        assert_ok(try_draw(method ? DLRAND_OP_CHOICE : DLRAND_OP_PERMUTATION, key,
                           TENSOR(picks + w * CHUNK, DLRAND_INT64, CHUNK),
                           PARAMS(dlrand_uint(n), dlrand_none(), dlrand_int(replace)),
                           OPTIONS(.index_origin = w == 2 ? n - CHUNK : n / 2 * w)));
      qsort(picks, TOTAL, sizeof *picks, compare);
      assert_true(picks[TOTAL - 1] < n);
      for (size_t k = 1; k < TOTAL && !replace; k++) assert_true(picks[k - 1] < picks[k]);
      for (int bit = 0; bit < 63 && 1ULL << bit < n; bit++) {
        uint64_t set = 0;
        for (size_t k = 0; k < TOTAL; k++) set += picks[k] >> bit & 1;
        const uint64_t half = 1ULL << bit, rest = n % (2 * half);
        const uint64_t favourable = (n - rest) / 2 + (rest > half ? rest - half : 0);
        judge("one bit", binomial_p_value(set, TOTAL, (double)favourable / (double)n));
      }
      expect_lawful("windows of %" PRIu64 " by method %d", n, method);
    }
}

SEEDED_TEST(indices_may_fill_their_dtype_but_not_wrap) {
  static uint64_t data[(1 << 16) + 1];
  static double order[1 << 16];
  const dlrand_type types[] = {DLRAND_INT8, DLRAND_UINT8, DLRAND_INT16, DLRAND_UINT16};
  for (size_t t = 0; t < COUNT(types); t++) {
    const int64_t n = largest_ordinal(types[t]) + 1;
    draw(DLRAND_OP_PERMUTATION, fresh_key(), TENSOR(data, types[t], n), PARAMS(dlrand_int(n)));
    load_values(types[t], data, (size_t)n, order);
    for (int64_t i = 0; i < n; i++) data[i] = (uint64_t)(int64_t)order[i];
    qsort(data, (size_t)n, sizeof *data, compare);
    for (int64_t i = 0; i < n; i++) assert_int_equal(data[i], i);
    uint64_t one = 0;
    const DLTensor out = TENSOR(&one, types[t], 1), logits = TENSOR(data, DLRAND_FLOAT16, n + 1);
    const dlrand_key key = fresh_key();
    const dlrand_status refusals[] = {
        try_draw(DLRAND_OP_PERMUTATION, key, out, PARAMS(dlrand_int(n + 1)), NULL),
        try_draw(DLRAND_OP_CHOICE, key, out,
                 PARAMS(dlrand_int(n + 1), dlrand_none(), dlrand_int(1)), NULL),
        try_draw(DLRAND_OP_CATEGORICAL, key, out, PARAMS(dlrand_tensor(&logits), dlrand_real(1)),
                 NULL),
        try_draw(DLRAND_OP_BINOMIAL, key, out, PARAMS(dlrand_int(n), dlrand_real(0.5)), NULL),
        try_draw(DLRAND_OP_POISSON, key, out, PARAMS(dlrand_int(n)), NULL)};
    for (size_t i = 0; i < COUNT(refusals); i++)
      assert_int_equal(refusals[i], DLRAND_INVALID_ARGUMENT);
  }
}
