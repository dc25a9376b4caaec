// Probes of the tests that accept an attempt. The word is a seed, and the value is a parameter,
// found by bisection, at which that seed's first element changes its course; or 0 if there is none.
#include "probes.h"

#include <dlrand/kernel/attempts.h>

// Anything that tells two courses apart.
typedef double course(dlrand_stream stream, double param);

static const dlrand_output wide = {DLRAND_FORMAT_F64, INT64_MAX};

static double poisson_accepts(dlrand_stream stream, double rate) {
  const dlrand_count_law law = dlrand_prepare_poisson64(&rate, wide);
  const dlrand_draws64 from =
      dlrand_draws_at64(stream, 0, 0, dlrand_domain_of(DLRAND_CODE_POISSON), DLRAND_X0 | DLRAND_X1);
  return dlrand_try_poisson64(&law, &from).accepted;
}

static double binomial_count(dlrand_stream stream, double p) {
  return dlrand_binomial64_at(stream, 0, (double[DLRAND_LAW_PARAMS]){PROBED_TRIALS, p}, wide);
}

static double gamma_accepts(dlrand_stream stream, double alpha) {
  const dlrand_shape32 shape = dlrand_prepare_shape32((float)alpha);
  const dlrand_draws32 from =
      dlrand_draws_at32(stream, 0, 0, dlrand_domain_of(DLRAND_CODE_GAMMA), DLRAND_GAMMA_DRAWS);
  return dlrand_try_shape32(&shape, &from, 0).accepted;
}

static void find_edges(course *take, double low, double high, const uint64_t *seeds,
                       double *edges) {
  for (size_t i = 0; i < BATCH_BYTES / sizeof *seeds; i++) {
    const dlrand_stream stream = {seeds[i], 0, 0};
    const double lowest = take(stream, low);
    uint64_t ends[2] = {dlrand_bits64(low), dlrand_bits64(high)};
    if (take(stream, high) == lowest) ends[0] = ends[1] = 0;
    while (ends[1] - ends[0] > 1) {
      const uint64_t middle = ends[0] + (ends[1] - ends[0]) / 2;
      ends[take(stream, dlrand_as_f64(middle)) != lowest] = middle;
    }
    edges[i] = dlrand_as_f64(ends[0]);
  }
}

#define EDGES(name, take, low, high)                                                               \
  __attribute__((visibility("default"))) probe name;                                               \
  void name(const void *words, void *values) {                                                     \
    find_edges(take, low, high, words, values);                                                    \
  }

EDGES(least_rate_64, poisson_accepts, 10, 10.5)
EDGES(small_rate_64, poisson_accepts, 10, 17)
EDGES(large_rate_64, poisson_accepts, 60, 140)
EDGES(binomial_p_64, binomial_count, 0.3, 0.5)
EDGES(narrow_alpha_64, gamma_accepts, 1, 3)
