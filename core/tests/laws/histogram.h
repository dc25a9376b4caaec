// Values counted in bins whose edges are values of the dtype, and judged against a law.
#pragma once

#include "law.h"

enum { MOST_BINS = 256, RESIDUES = 16 };

typedef struct histogram {
  law law;
  size_t bins;
  double least, greatest;
  // Bin j ends with edges[j]. The last bin's edge, and the unused ones, are infinite.
  double edges[MOST_BINS];
  double below[MOST_BINS], above[MOST_BINS]; // The law's two tails at each edge.
  double mass[MOST_BINS];
  uint64_t counts[MOST_BINS], total, outside;
  // Integers that are spread this widely must have even low bits, which the bins cannot see.
  bool has_even_residues;
  uint64_t residues[RESIDUES];
} histogram;

void histogram_start(histogram *h, sampler s);

// These take CHUNK values.
void histogram_find_bins(const histogram *h, const double *values, uint8_t *bins);
void histogram_add(histogram *h, const double *values);

// The standard normal's quantile at the middle of the bin's mass.
double normal_score(const histogram *h, size_t bin);

// The support, chi-square, each bin, each tail, Kolmogorov-Smirnov, four moments and the residues.
// A law that shows_inner_rounding gets only the support and the tails.
void judge_histogram(const histogram *h);

// Draws from `drawn`, passes each value through `skew` unless that is NULL, and judges the result
// by the law of `claimed`.
void judge_sampler(sampler claimed, sampler drawn, double (*skew)(double), size_t samples);

// A whole case: the sampler has its own law. `samples` is multiplied by the effort.
void expect_own_law(sampler s, size_t samples);

// A whole case, at the size of a central one in the quick set.
void expect_skew_caught(const char *name, sampler claimed, sampler drawn, double (*skew)(double));
