// From a unit's number to its place in each tensor.
#ifndef DLRAND_DEVICE_KERNELS_PLACES_H
#define DLRAND_DEVICE_KERNELS_PLACES_H

#include "memory.h"

#include <dlrand/kernel/randint.h>

DEVICE_FN void move(launch_place *place, launch_place step, dlrand_i64 count) {
  place->index += count * step.index;
  place->unit += count * step.unit;
  place->out += count * step.out;
  place->key += count * step.key;
  UNROLL
  for (int i = 0; i < LAUNCH_PARAMS; i++) place->params[i] += count * step.params[i];
}

// Splits the unit's number into coordinates by multiplying, since devices divide slowly.
DEVICE_FN launch_place find_row(const launch *job, dlrand_u64 number) {
  launch_place row = job->start;
  dlrand_u32 axis = 0;
  for (; axis + 1 < job->axis_count; axis++) {
    const dlrand_u64 extent = job->axes[axis].extent;
    dlrand_u64 quotient = dlrand_mul_high64(number, job->axes[axis].reciprocal);
    quotient += number - quotient * extent >= extent;
    move(&row, job->axes[axis].step, (dlrand_i64)(number - quotient * extent));
    number = quotient;
  }
  move(&row, job->axes[axis].step, (dlrand_i64)number);
  return row;
}

#endif
