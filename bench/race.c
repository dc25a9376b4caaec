#include "race.h"

#include "support/progress.h"

#include <stdlib.h>
#include <string.h>

static const double SLICE_SECONDS = 0.005, RACE_SECONDS = 3;

// The clock is read ever more rarely, so that it does not weigh on short calls.
static double time_slice(const contender *one) {
  const double cold = monotonic_seconds();
  one->run(one->task); // Brings its code and data back into the caches, if they fit.
  const double start = monotonic_seconds();
  if (start - cold > 4 * SLICE_SECONDS) return start - cold;
  for (long calls = 0, batch = 1;; batch += batch / 2 + 1) {
    for (long i = 0; i < batch; i++) one->run(one->task);
    calls += batch;
    const double elapsed = monotonic_seconds() - start;
    if (elapsed >= SLICE_SECONDS) return elapsed / (double)calls;
  }
}

void race(contender *contenders, size_t count) {
  progress line = progress_start("timing");
  const double deadline = monotonic_seconds() + RACE_SECONDS;
  size_t rounds = 0;
  while (rounds < RACE_ROUNDS &&
         (rounds < LEAST_ROUNDS || rounds % 2 == 0 || monotonic_seconds() < deadline)) {
    for (size_t i = 0; i < count; i++) contenders[i].seconds[rounds] = time_slice(&contenders[i]);
    progress_update(&line, ++rounds, RACE_ROUNDS);
  }
  for (size_t i = 0; i < count; i++) contenders[i].rounds = rounds;
  progress_clear(&line);
}

static int compare(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static spread quartiles(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare);
  return (spread){values[count / 4], values[count / 2], values[3 * count / 4]};
}

double median_seconds(const contender *one) {
  double seconds[RACE_ROUNDS];
  memcpy(seconds, one->seconds, sizeof seconds);
  return quartiles(seconds, one->rounds).median;
}

spread speed_ratio(const contender *one, const contender *other) {
  double ratios[RACE_ROUNDS] = {0};
  for (size_t round = 0; round < one->rounds; round++)
    ratios[round] = other->seconds[round] / one->seconds[round];
  return quartiles(ratios, one->rounds);
}
