// The benchmark's results, printed as they come and kept for the JSON.
#pragma once

#include "race.h"

#include <dlrand/tensor.h>

typedef struct result {
  const char *section;
  dlrand_text name;
  const char *against;
  double seconds, elements, bytes; // Of one call to dlrand.
  spread ratio;                    // dlrand's elements a second, over those of `against`.
} result;

typedef struct report {
  const char *device, *section;
  dlrand_text mkl;     // Its version and kernels; empty without it.
  double memory_bytes; // Beyond the output, for each thread; 0 if it was not measured.
  size_t count;
  result rows[160];
} report;

void report_section(report *all, const char *id, const char *title);
void report_row(report *all, result row);

// It prints why it failed.
bool report_write_json(const report *all, const char *path);
