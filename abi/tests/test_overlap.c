// The overlap search against marking every byte, on seeded random layouts.
#include "support/dice.h"
#include "support/test_list.h"

#include <dlrand/validate_tensor.h>

enum { REACH = 4096, TRIALS = 100000 };

typedef struct layout {
  int64_t shape[3], strides[3];
  DLTensor tensor;
} layout;

static void roll_layout(dice *die, layout *result) {
  const int rank = (int)roll(die, 0, 3);
  for (int axis = 0; axis < rank; axis++) {
    result->shape[axis] = roll(die, 1, 4);
    result->strides[axis] = roll(die, -12, 12);
  }
  result->tensor = dlrand_host_tensor(NULL, (dlrand_type)roll(die, DLRAND_INT8, DLRAND_INT64), rank,
                                      result->shape);
  if (roll(die, 0, 7)) result->tensor.strides = result->strides;
}

// Sets `mark` on each of the tensor's bytes, and returns the marks that were there already.
static int paint(const DLTensor *tensor, uint8_t *first, uint8_t mark) {
  int found = 0;
  for (int64_t position = 0; position < (int64_t)dlrand_element_count(tensor); position++) {
    uint8_t *element = first;
    int64_t rest = position;
    for (int axis = 0; axis < tensor->ndim; rest /= tensor->shape[axis++])
      element += rest % tensor->shape[axis] * dlrand_byte_stride(tensor, axis);
    for (int64_t byte = 0; byte < dlrand_element_bytes(tensor); byte++) {
      found |= element[byte];
      element[byte] |= mark;
    }
  }
  return found;
}

TEST(the_search_is_exact) {
  dice die = {1, 0};
  int self_overlaps = 0, mutual_overlaps = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    uint8_t memory[REACH] = {0};
    layout a, b;
    roll_layout(&die, &a);
    roll_layout(&die, &b);
    const int64_t distance = roll(&die, -100, 100);
    const bool self = paint(&a.tensor, memory + REACH / 2, 1);
    const bool mutual = paint(&b.tensor, memory + REACH / 2 + distance, 2) & 1;
    assert_int_equal(dlrand_self_overlap(&a.tensor), self ? DLRAND_OVERLAPPING : DLRAND_DISJOINT);
    assert_int_equal(dlrand_mutual_overlap(&a.tensor, &b.tensor, distance),
                     mutual ? DLRAND_OVERLAPPING : DLRAND_DISJOINT);
    self_overlaps += self;
    mutual_overlaps += mutual;
  }
  assert_in_range(self_overlaps, TRIALS / 20, TRIALS / 2);
  assert_in_range(mutual_overlaps, TRIALS / 20, TRIALS / 2);
}

// Columns of one tall matrix, with different steps down it, have no short proof by bounds alone.
TEST(large_interleaved_slices_are_decided) {
  DLTensor a = dlrand_host_tensor(NULL, DLRAND_FLOAT32, 1, (int64_t[]){1000000000}), b = a;
  a.strides = (int64_t[]){2};
  b.strides = (int64_t[]){4};
  assert_int_equal(dlrand_mutual_overlap(&a, &a, 4), DLRAND_DISJOINT);
  assert_int_equal(dlrand_mutual_overlap(&a, &b, 4), DLRAND_DISJOINT);
  assert_int_equal(dlrand_mutual_overlap(&a, &b, 8), DLRAND_OVERLAPPING);
}

// Strides of 2^40 + 2^axis never collide, but the search cannot show it in time.
TEST(a_hard_layout_is_refused_and_does_not_hang) {
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
  for (int axis = 0; axis < DLRAND_MAX_RANK; axis++) {
    shape[axis] = 2;
    strides[axis] = ((int64_t)1 << 40) + ((int64_t)1 << axis);
  }
  DLTensor tensor = dlrand_host_tensor(NULL, DLRAND_UINT8, DLRAND_MAX_RANK, shape);
  tensor.strides = strides;
  dlrand_error error = DLRAND_ERROR_INIT;
  assert_int_equal(dlrand_check_writable(&tensor, &error), DLRAND_INVALID_ARGUMENT);
  assert_contains(error.message, "may overlap");
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
