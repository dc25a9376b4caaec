// Statistical checks, and the verdict on them. Each judge_ call gives one p-value. A case is the
// calls since the last expect_ call, and is rejected if one of them is below the level.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// By Bonferroni's inequality, a run of at most MOST_CHECKS rejects some right sampler with at most
// this probability.
#define FALSE_ALARM_RATE 1e-3
enum { MOST_CHECKS = 100000 };
#define LEVEL (FALSE_ALARM_RATE / MOST_CHECKS)

void judge(const char *check, double p_value);

// For what must always hold.
void judge_fact(const char *check, bool holds);

// For a statistic that is close to a standard normal.
void judge_z(const char *check, double z);

// Exact and two-sided.
double binomial_p_value(uint64_t count, uint64_t trials, double p);

// Counts of independent draws against their cells' probabilities, which are scaled to add up to 1:
// chi-square over all cells, and the exact binomial law of each.
void judge_table(const uint64_t *counts, const double *weights, size_t cells);

// These end a case. A wrong outcome is printed, and fails the test once it is over.
__attribute__((format(printf, 1, 2))) void expect_lawful(const char *format, ...);
void expect_caught(const char *skew);

// The number of wrong outcomes since the last call. It also drops an unfinished case.
int take_wrong_outcomes(void);

// Prints the run's totals. False if there were too many checks for the false-alarm rate.
bool report_checks(void);
