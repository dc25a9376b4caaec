#include "race.h"

#include "support/progress.h"

#include <stdlib.h>
#include <string.h>

static const double TURN_SECONDS = 0.005;

// The clock is read ever more rarely, so that it does not weigh on short calls.
static double take_turn(const contender *one) {
  one->run(one->task); // Brings its code and data back into the caches.
  const double start = monotonic_seconds();
  for (long calls = 0, batch = 1;; batch += batch / 2 + 1) {
    for (long i = 0; i < batch; i++) one->run(one->task);
    calls += batch;
    const double elapsed = monotonic_seconds() - start;
    if (elapsed >= TURN_SECONDS) return elapsed / (double)calls;
  }
}

void race(contender *field, size_t count) {
  progress line = progress_start("timing");
  for (unsigned round = 0; round < RACE_ROUNDS; round++) {
    for (size_t i = 0; i < count; i++) field[i].seconds[round] = take_turn(&field[i]);
    progress_update(&line, round + 1, RACE_ROUNDS);
  }
  progress_clear(&line);
}

static int compare(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static spread quartiles(double values[RACE_ROUNDS]) {
  qsort(values, RACE_ROUNDS, sizeof *values, compare);
  return (spread){values[RACE_ROUNDS / 4], values[RACE_ROUNDS / 2], values[3 * RACE_ROUNDS / 4]};
}

double median_seconds(const contender *one) {
  double seconds[RACE_ROUNDS];
  memcpy(seconds, one->seconds, sizeof seconds);
  return quartiles(seconds).median;
}

spread speed_ratio(const contender *one, const contender *other) {
  double ratios[RACE_ROUNDS];
  for (int round = 0; round < RACE_ROUNDS; round++)
    ratios[round] = other->seconds[round] / one->seconds[round];
  return quartiles(ratios);
}
