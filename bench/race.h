// Timing contenders in alternation, so that a busy or throttled machine slows them all alike.
#pragma once

#include <stddef.h>

// A race of slow calls stops at the first odd round after three seconds, but not before the least.
enum { RACE_ROUNDS = 31, LEAST_ROUNDS = 7 };

typedef struct contender {
  void (*run)(const void *task);
  const void *task;
  size_t rounds;
  double seconds[RACE_ROUNDS]; // For one call, in each round.
} contender;

typedef struct spread {
  double lower, median, upper; // The quartiles.
} spread;

void race(contender *contenders, size_t count);

double median_seconds(const contender *one);

// How many times faster `one` is than `other`, over the rounds.
spread speed_ratio(const contender *one, const contender *other);
