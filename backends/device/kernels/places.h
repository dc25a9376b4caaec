// From a unit's number to its place in each tensor.
#ifndef DLRAND_DEVICE_KERNELS_PLACES_H
#define DLRAND_DEVICE_KERNELS_PLACES_H

#include "memory.h"

#include <dlrand/kernel/randint.h>

DEVICE_FN void move(launch_place *place, launch_offsets step, dlrand_i64 count) {
  place->index += count * step.index;
  place->table += count * step.table;
  place->out += count * step.out;
  place->key += count * step.key;
  UNROLL
  for (int i = 0; i < LAUNCH_SLOTS; i++) place->params[i] += count * step.params[i];
}

DEVICE_FN launch_place first_row(const launch *job) {
  launch_place row = {0, 0, 0, 0, 0, {0}};
  move(&row, job->start, 1);
  return row;
}

// The unit's digit takes no steps. With a branch, some float64 kernels would need so many registers
// that a GPU held half as many threads.
DEVICE_FN void take_digit(const launch *job, launch_place *row, dlrand_u32 digit,
                          dlrand_u64 value) {
  const bool is_unit = digit == job->unit_digit;
  row->unit = is_unit ? (dlrand_i64)value : row->unit;
  move(row, job->steps[digit - (digit >= job->unit_digit && digit)],
       is_unit ? 0 : (dlrand_i64)value);
}

// Splits the unit's number into digits by multiplying, since devices divide slowly.
DEVICE_FN launch_place find_row(const launch *job, dlrand_u64 number) {
  launch_place row = first_row(job);
  dlrand_u32 digit = 0;
  for (; digit + 1 < job->digits; digit++) {
    const dlrand_u64 extent = job->divisors[digit].extent;
    dlrand_u64 quotient = dlrand_mul_high64(number, job->divisors[digit].reciprocal);
    quotient += number - quotient * extent >= extent;
    take_digit(job, &row, digit, number - quotient * extent);
    number = quotient;
  }
  take_digit(job, &row, digit, number);
  return row;
}

#endif
