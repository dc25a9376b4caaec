// Kinds of fault that other libraries have, each over every op and dtype that could have it.
// ../test_distributions.c has the basic ops, and ../test_invariance.c what must not change a value.
#include "groups.h"
#include "harness.h"

int main(void) {
  int (*const groups[])(void) = {support_faults,    endpoint_faults, extreme_faults,
                                 tiny_shape_faults, row_faults,      fused_faults};
  return run_groups(groups, COUNT(groups));
}
