#include "histogram.h"

#include <Rmath.h>

// The body has bins of equal mass. In each tail the mass then halves from bin to bin.
enum { BODY_BINS = 96, FIRST_HALVING = 7, LAST_HALVING = 32 };

// The least ordinal from `low` on that brings the tail to `target`, or one that comes very close.
static int64_t quantile(const law *l, int64_t low, double target, bool lower) {
  for (int64_t high = l->greatest; low < high;) {
    const int64_t middle = low + (int64_t)(((uint64_t)high - (uint64_t)low) / 2);
    const double p = law_tail(l, middle, lower);
    if (fabs(p - target) < fmin(target, 1.0 / BODY_BINS) / 16) return middle;
    if (lower ? p >= target : p <= target)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// `next` is the least ordinal that is in no bin yet.
static void close_bin(histogram *h, const law *l, int64_t ordinal, int64_t *next) {
  if (ordinal < *next || ordinal >= l->greatest) return;
  assert_true(h->bins + 1 < MOST_BINS);
  h->edges[h->bins] = value_at(l->of.type, ordinal);
  h->below[h->bins] = law_tail(l, ordinal, true);
  h->above[h->bins++] = law_tail(l, ordinal, false);
  *next = ordinal + 1;
}

// A value with a bin's worth of mass gets a bin to itself, as does a support's end that has mass.
static void add_quantile(histogram *h, const law *l, double target, bool lower, int64_t *next) {
  if (h->bins && (lower ? h->below[h->bins - 1] >= target : h->above[h->bins - 1] <= target))
    return;
  const int64_t ordinal = quantile(l, *next, target, lower);
  if (ordinal > *next) {
    const double own = law_tail(l, ordinal, true) - law_tail(l, ordinal - 1, true);
    if (own > 1.0 / BODY_BINS || ordinal == l->greatest) close_bin(h, l, ordinal - 1, next);
  }
  close_bin(h, l, ordinal, next);
}

void histogram_start(histogram *h, sampler s) {
  const law l = law_of(s);
  *h = (histogram){
      .law = l, .least = value_at(s.type, l.least), .greatest = value_at(s.type, l.greatest)};
  int64_t next = l.least;
  for (int k = LAST_HALVING; k >= FIRST_HALVING; k--)
    add_quantile(h, &l, ldexp(1, -k), true, &next);
  for (int j = 1; j < BODY_BINS; j++) add_quantile(h, &l, (double)j / BODY_BINS, true, &next);
  for (int k = FIRST_HALVING; k <= LAST_HALVING; k++)
    add_quantile(h, &l, ldexp(1, -k), false, &next);
  for (size_t j = h->bins; j < MOST_BINS; j++) h->edges[j] = INFINITY;
  h->below[h->bins++] = 1;
  for (size_t j = 0; j < h->bins; j++) {
    const double before = j ? h->below[j - 1] : 0, from = j ? h->above[j - 1] : 1;
    h->mass[j] = fmax(0, h->below[j] < 0.5 ? h->below[j] - before : from - h->above[j]);
  }
  const size_t middle = h->bins / 2;
  h->has_even_residues = !is_float(s.type) && h->bins > BODY_BINS && h->mass[h->bins - 1] < 1e-6 &&
                         h->edges[middle + 1] - h->edges[middle] > 1e4 &&
                         fabs(h->edges[0]) < 0x1p52 && h->edges[h->bins - 2] < 0x1p52;
}

// Several searches advance together, without branches, since this is most of a run's time.
void histogram_find_bins(const histogram *h, const double *values, uint8_t *bins) {
  enum { TOGETHER = 8 };
  for (size_t i = 0; i < CHUNK; i += TOGETHER) {
    size_t at[TOGETHER] = {0};
    for (size_t step = MOST_BINS / 2; step; step /= 2)
      for (size_t k = 0; k < TOGETHER; k++)
        at[k] += step * (values[i + k] > h->edges[at[k] + step - 1]);
    for (size_t k = 0; k < TOGETHER; k++) bins[i + k] = (uint8_t)at[k];
  }
}

void histogram_add(histogram *h, const double *values) {
  uint8_t bins[CHUNK];
  histogram_find_bins(h, values, bins);
  uint64_t inside = 0;
  for (size_t i = 0; i < CHUNK; i++) {
    h->counts[bins[i]]++;
    inside += values[i] >= h->least && values[i] <= h->greatest;
  }
  if (h->has_even_residues)
    for (size_t i = 0; i < CHUNK; i++) h->residues[(uint64_t)llrint(values[i]) % RESIDUES]++;
  h->total += CHUNK;
  h->outside += CHUNK - inside;
}

double normal_score(const histogram *h, size_t bin) {
  const bool lower = h->below[bin] < 0.5;
  const double half = h->mass[bin] / 2, tail = lower ? h->below[bin] - half : h->above[bin] + half;
  return qnorm(fmin(fmax(tail, ldexp(1, -LAST_HALVING)), 1 - ldexp(1, -LAST_HALVING)), 0, 1, lower,
               false);
}

// Kolmogorov-Smirnov's p-value is the bound of Dvoretzky, Kiefer, Wolfowitz and Massart.
static void judge_tails(const histogram *h) {
  const double n = (double)h->total;
  double distance = 0, least = 1;
  uint64_t seen = 0;
  for (size_t j = 0; j + 1 < h->bins; j++) {
    seen += h->counts[j];
    distance = fmax(distance, fabs((double)seen / n - h->below[j]));
    least =
        fmin(least, h->below[j] < 0.5 ? binomial_p_value(seen, h->total, h->below[j])
                                      : binomial_p_value(h->total - seen, h->total, h->above[j]));
  }
  judge("Kolmogorov-Smirnov", 2 * exp(-2 * n * distance * distance));
  judge("a tail's count", least * (double)h->bins);
}

// Moments of the normal scores exist for every law, Cauchy's too. Hermite's polynomials keep the
// four apart, and the scores are bounded, so Bernstein's inequality gives the p-value.
static void judge_moment(const histogram *h, const char *name, int order) {
  double terms[MOST_BINS], mean = 0, variance = 0, reach = 0, excess = 0;
  for (size_t j = 0; j < h->bins; j++) {
    const double z = normal_score(h, j), v = z * z;
    terms[j] = (double[]){z, v, z * (v - 3), v * (v - 6)}[order - 1];
    mean += h->mass[j] * terms[j];
  }
  for (size_t j = 0; j < h->bins; j++) {
    const double term = terms[j] - mean;
    variance += h->mass[j] * term * term;
    reach = fmax(reach, fabs(term));
    excess += (double)h->counts[j] * term;
  }
  const double spread = (double)h->total * variance + reach * fabs(excess) / 3;
  if (spread > 0) judge(name, 2 * exp(-excess * excess / (2 * spread)));
}

// Exact tail counts, with each edge free to move by INNER_ROUNDING_ULPS.
static void judge_tails_within_ulps(const histogram *h) {
  double least = 1;
  uint64_t seen = 0;
  for (size_t j = 0; j + 1 < h->bins; j++) {
    seen += h->counts[j];
    const bool lower = h->below[j] < 0.5;
    const int64_t edge = ordinal_of(h->law.of.type, h->edges[j], floor);
    const double a = law_tail(&h->law, edge - INNER_ROUNDING_ULPS, lower),
                 b = law_tail(&h->law, edge + INNER_ROUNDING_ULPS, lower);
    const uint64_t count = lower ? seen : h->total - seen;
    const double share = (double)count / (double)h->total;
    least =
        fmin(least, binomial_p_value(count, h->total, fmin(fmax(share, fmin(a, b)), fmax(a, b))));
  }
  judge("a tail's count", least * (double)h->bins);
}

void judge_histogram(const histogram *h) {
  static const char *const moments[] = {"the mean", "the variance", "the skewness", "the kurtosis"};
  judge_fact("the support", h->outside == 0);
  if (shows_inner_rounding(&h->law)) {
    judge_tails_within_ulps(h);
    return;
  }
  judge_table(h->counts, h->mass, h->bins);
  judge_tails(h);
  for (int order = 1; order <= 4; order++) judge_moment(h, moments[order - 1], order);
  if (!h->has_even_residues) return;
  double even[RESIDUES];
  for (size_t i = 0; i < RESIDUES; i++) even[i] = 1;
  judge_table(h->residues, even, RESIDUES);
}

void judge_sampler(sampler claimed, sampler drawn, double (*skew)(double), size_t samples) {
  static double values[CHUNK];
  histogram h;
  histogram_start(&h, claimed);
  while (h.total < samples) {
    draw_chunk(drawn, fresh_key(), values);
    if (skew)
      for (size_t i = 0; i < CHUNK; i++) values[i] = skew(values[i]);
    histogram_add(&h, values);
  }
  judge_histogram(&h);
}

void expect_own_law(sampler s, size_t samples) {
  judge_sampler(s, s, NULL, samples * effort);
  expect_lawful("%s", sampler_text(s).text);
}

void expect_skew_caught(const char *name, sampler claimed, sampler drawn, double (*skew)(double)) {
  judge_sampler(claimed, drawn, skew, CENTRAL_SAMPLES);
  expect_caught(name);
}
