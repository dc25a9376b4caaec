// The ops whose samples are vectors.
#include "histogram.h"

enum { MOST = 6, VECTOR_SAMPLES = EDGE_SAMPLES / 2, CENTRAL_VECTORS = CENTRAL_SAMPLES / 2 };

typedef struct row {
  int64_t size;
  double at[MOST];
} row;

static double values[CHUNK * MOST], column[CHUNK];
static histogram marginals[MOST], joint;

static void draw_vectors(uint32_t op, dlrand_type type, int64_t size, const dlrand_param *params) {
  static uint64_t data[CHUNK * MOST];
  draw(op, fresh_key(), TENSOR(data, type, CHUNK, size), params);
  load_values(type, data, CHUNK * (size_t)size, values);
}

static void add_component(int64_t j, int64_t size) {
  for (int64_t i = 0; i < CHUNK; i++) column[i] = values[i * size + j];
  histogram_add(&marginals[j], column);
}

static double sum_without(const row *r, int64_t left_out) {
  double sum = 0;
  for (int64_t j = 0; j < r->size; j++) sum += j == left_out ? 0 : r->at[j];
  return sum;
}

// The mean of (x0 x1)^power.
static double product_moment(const row *alpha, int power) {
  const double total = sum_without(alpha, -1);
  double moment = 1;
  for (int k = 0; k < power; k++)
    moment *= (alpha->at[0] + k) * (alpha->at[1] + k) / ((total + 2 * k) * (total + 2 * k + 1));
  return moment;
}

// `skew` may change a sample in place.
static void judge_dirichlet(row alpha, row drawn, void (*skew)(double *sample), dlrand_type type,
                            size_t samples) {
  const int64_t size = alpha.size;
  const DLTensor shapes = TENSOR(drawn.at, DLRAND_FLOAT64, size);
  for (int64_t j = 0; j < size; j++)
    histogram_start(&marginals[j], SAMPLER(DIRICHLET, type, alpha.at[j], sum_without(&alpha, j)));
  double products = 0, worst_sum = 0;
  for (size_t done = 0; done < samples; done += CHUNK) {
    draw_vectors(DLRAND_OP_DIRICHLET, type, size, PARAMS(dlrand_tensor(&shapes)));
    for (int64_t i = 0; i < CHUNK; i++) {
      double *x = values + i * size;
      if (skew) skew(x);
      long double sum = -1;
      for (int64_t j = 0; j < size; j++) sum += x[j];
      if (fabsl(sum) > worst_sum) worst_sum = (double)fabsl(sum);
      products += x[0] * x[1];
    }
    for (int64_t j = 0; j < size; j++) add_component(j, size);
  }
  for (int64_t j = 0; j < size; j++) judge_histogram(&marginals[j]);
  // Kahan's sum is within two roundings. The last addition, the division and the dtype add one
  // each.
  const double rounding = ldexp(1, -significant_bits(type));
  judge_fact("the sum", worst_sum <= 4 * ldexp(1, -significant_bits(arithmetic_type(type))) +
                                         rounding + (double)size * value_at(type, 1));
  const double mean = product_moment(&alpha, 1), variance = product_moment(&alpha, 2) - mean * mean;
  const double n = (double)samples;
  // Its normal law needs a product that is not mostly zero, and a spread well above the rounding.
  if (variance < 20 * mean * mean && sqrt(variance / n) > rounding * mean)
    judge_z("the covariance", (products - n * mean) / sqrt(n * variance));
}

SEEDED_TEST(dirichlet_components) {
  const row alphas[] = {{3, {1, 2, 3}},
                        {5, {0.5, 0.75, 1, 4, 30}},
                        {2, {1, 1}},
                        {3, {0.125, 0.25, 0x1p-10}},
                        {3, {0x1p-20, 0x1p-19, 0x1p-20}},
                        {3, {0x1p-60, 0x1p-60, 0x1p-59}},
                        {3, {1e9, 2e9, 1}},
                        {3, {0.05, 30, 0.05}},
                        {3, {1e-3, 1e-3, 1e-3}},
                        {3, {0x1p60, 0x1p60, 0x1p-60}}};
  for (size_t i = 0; i < COUNT(alphas); i++)
    for (size_t t = 0; t < (i < 2 ? 4 : 2); t++) {
      judge_dirichlet(alphas[i], alphas[i], NULL, FLOATS[t],
                      (i || t ? VECTOR_SAMPLES : CENTRAL_VECTORS) * effort);
      expect_lawful("dirichlet(%g, %g, ...) %s", alphas[i].at[0], alphas[i].at[1],
                    dlrand_type_name(FLOATS[t]));
    }
}

typedef struct gaussian {
  int64_t size;
  double mean[MOST], factor[MOST][MOST];
} gaussian;

// Whitening by the claimed factor must give independent standard normals.
static void judge_gaussian(const gaussian *claimed, gaussian drawn, dlrand_type type,
                           size_t samples) {
  const int64_t size = claimed->size;
  const DLTensor mean = TENSOR(drawn.mean, DLRAND_FLOAT64, size);
  DLTensor factor = TENSOR(drawn.factor, DLRAND_FLOAT64, size, size);
  factor.strides = LIST(MOST, 1);
  for (int64_t j = 0; j < size; j++)
    histogram_start(&marginals[j], SAMPLER(NORMAL, DLRAND_FLOAT64, 0, 1));
  histogram_start(&joint, SAMPLER(CHISQUARE, DLRAND_FLOAT64, (double)size));
  double products[MOST][MOST] = {{0}};
  for (size_t done = 0; done < samples; done += CHUNK) {
    draw_vectors(DLRAND_OP_MULTIVARIATE_NORMAL, type, size,
                 PARAMS(dlrand_tensor(&mean), dlrand_tensor(&factor)));
    for (int64_t i = 0; i < CHUNK; i++) {
      double *x = values + i * size;
      column[i] = 0;
      for (int64_t j = 0; j < size; j++) {
        for (int64_t k = 0; k < j; k++) x[j] -= claimed->factor[j][k] * x[k];
        x[j] = (x[j] - claimed->mean[j]) / claimed->factor[j][j];
        for (int64_t k = 0; k < j; k++) products[j][k] += x[j] * x[k];
        column[i] += x[j] * x[j];
      }
    }
    histogram_add(&joint, column);
    for (int64_t j = 0; j < size; j++) add_component(j, size);
  }
  // The norm of two is one pair's radius, which is 0 where `normal`'s u rounds to 1.
  if (size > 2) judge_histogram(&joint);
  for (int64_t j = 0; j < size; j++) {
    judge_histogram(&marginals[j]);
    for (int64_t k = 0; k < j; k++) judge_z("a covariance", products[j][k] / sqrt((double)samples));
  }
}

static const gaussian CORRELATED = {3, {1, -2, 0}, {{2}, {1.5, 0.5}, {-1, 0.25, 1}}};

SEEDED_TEST(multivariate_normal_components) {
  const gaussian cases[] = {
      CORRELATED,
      {2, {0, 0}, {{0x1p-60, NAN}, {0x1p60, 0x1p55}}}, // The upper triangle is not read.
      {6, {0}, {{1}, {1, 1}, {0, 1, -1}, {0, 0, 0, 1}, {3, 2, 1, 0, 1}, {1, 1, 1, 1, 1, 1}}}};
  for (size_t i = 0; i < COUNT(cases); i++)
    for (size_t t = 0; t < 2; t++) {
      judge_gaussian(&cases[i], cases[i], FLOATS[t],
                     (i || t ? VECTOR_SAMPLES : CENTRAL_VECTORS) * effort);
      expect_lawful("multivariate_normal of %d, %s", (int)cases[i].size,
                    dlrand_type_name(FLOATS[t]));
    }
}

// A component that has most of the weight is judged by what it leaves, whose probability is exact.
// The sum of the first and the last is binomial too, which fixes their covariance.
static void judge_multinomial(double n, row p, row drawn, size_t samples) {
  const int64_t size = p.size;
  const DLTensor weights = TENSOR(drawn.at, DLRAND_FLOAT64, size);
  const double total = sum_without(&p, -1);
  for (int64_t j = 0; j < size; j++)
    histogram_start(&marginals[j],
                    SAMPLER(BINOMIAL, DLRAND_INT64, n, fmin(p.at[j], sum_without(&p, j)) / total));
  histogram_start(&joint, SAMPLER(BINOMIAL, DLRAND_INT64, n, (p.at[0] + p.at[size - 1]) / total));
  bool adds_up = true;
  for (size_t done = 0; done < samples; done += CHUNK) {
    draw_vectors(DLRAND_OP_MULTINOMIAL, DLRAND_INT64, size,
                 PARAMS(dlrand_int((int64_t)n), dlrand_tensor(&weights)));
    for (int64_t i = 0; i < CHUNK; i++) {
      double *x = values + i * size, sum = 0;
      column[i] = x[0] + x[size - 1];
      for (int64_t j = 0; j < size; j++) {
        sum += x[j];
        if (2 * p.at[j] > total) x[j] = n - x[j];
      }
      adds_up &= sum == n;
    }
    histogram_add(&joint, column);
    for (int64_t j = 0; j < size; j++) add_component(j, size);
  }
  judge_fact("the sum", adds_up);
  judge_histogram(&joint);
  for (int64_t j = 0; j < size; j++) judge_histogram(&marginals[j]);
}

SEEDED_TEST(multinomial_components) {
  const struct {
    double n;
    row p;
  } cases[] = {{1, {3, {0.2, 0.5, 0.3}}},
               {100, {4, {1, 2, 3, 4}}},
               {25, {6, {7, 0, 1, 1, 0.01, 0}}},
               {1e12, {3, {1e-300, 3e-300, 2e-300}}},
               {0x1p50, {3, {3, 2, 1}}},
               {0x1p50, {4, {1e-15, 1, 2e-14, 3e-15}}},
               {0x1p50, {4, {1e-18, 1e-11, 1, 1e-9}}}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    judge_multinomial(cases[i].n, cases[i].p, cases[i].p, VECTOR_SAMPLES * effort);
    expect_lawful("multinomial(%g; %g, %g, ...)", cases[i].n, cases[i].p.at[0], cases[i].p.at[1]);
  }
}

static void leak_a_little(double *sample) {
  sample[2] *= 1 - 1e-6;
}

SEEDED_TEST(skewed_vectors) {
  const row alpha = {3, {1, 2, 3}};
  judge_dirichlet(alpha, (row){3, {1, 2, 3.03}}, NULL, DLRAND_FLOAT32, CENTRAL_VECTORS);
  expect_caught("dirichlet with a shape 1% off");
  judge_dirichlet(alpha, alpha, leak_a_little, DLRAND_FLOAT32, CHUNK);
  expect_caught("dirichlet that adds up to less than 1");
  gaussian tilted = CORRELATED;
  tilted.factor[1][0] *= 1.005;
  judge_gaussian(&CORRELATED, tilted, DLRAND_FLOAT32, CENTRAL_VECTORS);
  expect_caught("multivariate_normal with a covariance 0.5% off");
  judge_multinomial(100, (row){4, {1, 2, 3, 4}}, (row){4, {1, 2, 3, 4.04}}, VECTOR_SAMPLES);
  expect_caught("multinomial with a weight 1% off");
  judge_multinomial(0x1p50, (row){3, {1e-15, 1, 1e-15}}, (row){3, {1e-15, 1, 0x1p-50}},
                    VECTOR_SAMPLES);
  expect_caught("multinomial whose last weight is 1 minus the others");
}
