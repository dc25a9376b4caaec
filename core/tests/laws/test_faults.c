// Kinds of fault that other libraries have, each over every op and dtype that could have it.
// ../test_distributions.c has the basic ops, and ../test_invariance.c what must not change a value.
#include "harness.h"

int main(void) {
  return run_seeded_tests();
}
