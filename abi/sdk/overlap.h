// Whether two elements of strided tensors share memory. That is a bounded linear Diophantine
// problem, so it is searched; layouts made by slicing and transposing take one step an axis.
#ifndef DLRAND_OVERLAP_H
#define DLRAND_OVERLAP_H

#include "tensor.h"

typedef enum dlrand_overlap {
  DLRAND_DISJOINT,
  DLRAND_OVERLAPPING,
  DLRAND_ENTANGLED, // The search gave up.
} dlrand_overlap;

// A sum of terms step * x, each with least <= x <= most, sorted by falling step.
typedef struct dlrand_sum {
  int count;
  int budget;
  struct {
    int64_t step, least, most;
  } terms[2 * DLRAND_MAX_RANK + 1];
} dlrand_sum;

static inline void dlrand_start_sum(dlrand_sum *sum) {
  sum->count = 0;
  sum->budget = 1 << 20;
}

// Returns false if a term had that step already, and was widened instead.
static inline bool dlrand_add_term(dlrand_sum *sum, int64_t step, int64_t least, int64_t most) {
  if (step < 0) {
    const int64_t mirrored = -most;
    most = -least;
    least = mirrored;
    step = -step;
  }
  int place = 0;
  while (place < sum->count && sum->terms[place].step > step) place++;
  if (place < sum->count && sum->terms[place].step == step) {
    sum->terms[place].least += least;
    sum->terms[place].most += most;
    return false;
  }
  for (int i = sum->count++; i > place; i--) sum->terms[i] = sum->terms[i - 1];
  sum->terms[place].step = step;
  sum->terms[place].least = least;
  sum->terms[place].most = most;
  return true;
}

static inline int64_t dlrand_floor_divide(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}

static inline int64_t dlrand_common_divisor(int64_t a, int64_t b) {
  while (b) {
    const int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// Whether the terms from `first` on can add up to `target`; with `nonzero`, not by all being 0.
// NOLINTNEXTLINE(misc-no-recursion): one level a term.
static inline dlrand_overlap dlrand_solve_sum(dlrand_sum *sum, int first, int64_t target,
                                              bool nonzero) {
  if (first == sum->count) return target == 0 && !nonzero ? DLRAND_OVERLAPPING : DLRAND_DISJOINT;
  int64_t rest_least = 0, rest_most = 0;
  for (int i = first + 1; i < sum->count; i++) {
    rest_least += sum->terms[i].step * sum->terms[i].least;
    rest_most += sum->terms[i].step * sum->terms[i].most;
  }
  const int64_t step = sum->terms[first].step;
  int64_t least = -dlrand_floor_divide(rest_most - target, step);
  int64_t most = dlrand_floor_divide(target - rest_least, step);
  if (least < sum->terms[first].least) least = sum->terms[first].least;
  if (most > sum->terms[first].most) most = sum->terms[first].most;
  for (int64_t x = least; x <= most; x++) {
    if (--sum->budget < 0) return DLRAND_ENTANGLED;
    const dlrand_overlap found = dlrand_solve_sum(sum, first + 1, target - x * step, nonzero && !x);
    if (found != DLRAND_DISJOINT) return found;
  }
  return DLRAND_DISJOINT;
}

// The tensor is not empty and its span is within DLRAND_MAX_SPAN, here and below.
static inline dlrand_overlap dlrand_self_overlap(const DLTensor *tensor) {
  if (!tensor->strides) return DLRAND_DISJOINT;
  dlrand_sum difference;
  dlrand_start_sum(&difference);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    const int64_t last = tensor->shape[axis] - 1, stride = tensor->strides[axis];
    if (last && (!stride || !dlrand_add_term(&difference, stride, -last, last)))
      return DLRAND_OVERLAPPING;
  }
  return difference.count < 2 ? DLRAND_DISJOINT : dlrand_solve_sum(&difference, 0, 0, true);
}

// `distance` is the bytes from a's first element to b's.
static inline dlrand_overlap dlrand_mutual_overlap(const DLTensor *a, const DLTensor *b,
                                                   int64_t distance) {
  dlrand_sum difference;
  dlrand_start_sum(&difference);
  for (int axis = 0; axis < a->ndim; axis++)
    if (dlrand_stride(a, axis))
      dlrand_add_term(&difference, dlrand_byte_stride(a, axis), 0, a->shape[axis] - 1);
  for (int axis = 0; axis < b->ndim; axis++)
    if (dlrand_stride(b, axis))
      dlrand_add_term(&difference, dlrand_byte_stride(b, axis), 1 - b->shape[axis], 0);
  // Interleaved slices are told apart at once: the strides only reach multiples of their divisor.
  int64_t divisor = 0;
  for (int i = 0; i < difference.count; i++)
    divisor = dlrand_common_divisor(difference.terms[i].step, divisor);
  const int64_t least = 1 - dlrand_element_bytes(b), most = dlrand_element_bytes(a) - 1;
  if (divisor && dlrand_floor_divide(distance - least, divisor) * divisor < distance - most)
    return DLRAND_DISJOINT;
  dlrand_add_term(&difference, 1, least, most);
  return dlrand_solve_sum(&difference, 0, distance, false);
}

#endif
