#include "checks.h"

#include "support/testing.h"

#include <Rmath.h>
#include <stdio.h>

// Rarer cells are pooled, so that the chi-square law holds as far out as the level.
#define LEAST_EXPECTED 50

static struct {
  const char *check;
  double p_value;
} worst;
static int checks, lawful_cases, caught_skews, wrong_outcomes;
static double least_lawful = 1;

void judge(const char *check, double p_value) {
  if (isnan(p_value)) fail_msg("%s has no p-value", check);
  checks++;
  if (worst.check && worst.p_value <= p_value) return;
  worst.check = check;
  worst.p_value = p_value;
}

void judge_fact(const char *check, bool holds) {
  if (holds && worst.check) return;
  worst.check = check;
  worst.p_value = holds;
}

void judge_z(const char *check, double z) {
  judge(check, 2 * pnorm(-fabs(z), 0, 1, true, false));
}

double binomial_p_value(uint64_t count, uint64_t trials, double p) {
  const double k = (double)count, n = (double)trials;
  const bool low = k <= n * p;
  const double tail = pbinom(low ? k : k - 1, n, p, low, false);
  if (isnan(tail)) fail_msg("%g is no probability", p);
  return fmin(1, 2 * tail);
}

// The likelihood-ratio form with Williams's correction. Its far tail is truer than Pearson's.
static void judge_chi_square(const uint64_t *counts, const double *weights, size_t cells,
                             double trials, double total_weight) {
  double statistic = 0, reciprocals = 0, seen = 0, expected = 0, left = trials;
  int freedom = -1;
  for (size_t i = 0; i < cells; i++) {
    const double share = trials * (weights[i] / total_weight);
    seen += (double)counts[i];
    expected += share;
    left -= share;
    if (i + 1 < cells && (expected < LEAST_EXPECTED || left < LEAST_EXPECTED)) continue;
    statistic += 2 * ((seen > 0 ? seen * log(seen / expected) : 0) - (seen - expected));
    reciprocals += 1 / expected;
    freedom++;
    seen = expected = 0;
  }
  if (freedom < 1) return;
  const double correction = 1 + (reciprocals - 1 / trials) / (6 * freedom);
  judge("chi-square", pchisq(statistic / correction, freedom, false, false));
}

void judge_table(const uint64_t *counts, const double *weights, size_t cells) {
  uint64_t trials = 0;
  double total_weight = 0, least = 1;
  for (size_t i = 0; i < cells; i++) {
    trials += counts[i];
    total_weight += weights[i];
  }
  assert_true(trials > 0);
  judge_chi_square(counts, weights, cells, (double)trials, total_weight);
  for (size_t i = 0; i < cells; i++)
    least = fmin(least, binomial_p_value(counts[i], trials, weights[i] / total_weight));
  judge("one cell's count", least * (double)cells);
}

void expect_lawful(const char *format, ...) {
  char name[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(name, sizeof name, format, arguments);
  va_end(arguments);
  if (!worst.check) fail_msg("nothing was checked for %s", name);
  if (worst.p_value < LEVEL) {
    print_error("rejected: %s, by %s (p = %.2g)\n", name, worst.check, worst.p_value);
    wrong_outcomes++;
  }
  least_lawful = fmin(least_lawful, worst.p_value);
  lawful_cases++;
  worst.check = NULL;
}

void expect_caught(const char *skew) {
  if (worst.check && worst.p_value < LEVEL) {
    print_message("caught: %s, by %s (p = %.2g)\n", skew, worst.check, worst.p_value);
    caught_skews++;
  } else {
    print_error("missed: %s (p = %.2g)\n", skew, worst.p_value);
    wrong_outcomes++;
  }
  worst.check = NULL;
}

int take_wrong_outcomes(void) {
  const int count = wrong_outcomes;
  wrong_outcomes = 0;
  worst.check = NULL;
  return count;
}

bool report_checks(void) {
  print_message("%d cases and %d caught skews took %d of the %d checks allowed.\n"
                "The cases' least p-value is %.2g, and the level is %.2g.\n",
                lawful_cases, caught_skews, checks, MOST_CHECKS, least_lawful, LEVEL);
  return checks <= MOST_CHECKS;
}
