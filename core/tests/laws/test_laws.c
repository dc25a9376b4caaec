// Every op against its exact law, and skewed samplers against the same checks. See
// docs/evidence/statistics.md.
#include "harness.h"

enum { LONG_EFFORT = 100, EXIT_USAGE = 2 };

int main(int argc, char **argv) {
  int next = 1;
  if (next < argc && strcmp(argv[next], "--long") == 0) {
    effort = LONG_EFFORT;
    next++;
  }
  if (next < argc && argv[next][0] != '-') cmocka_set_test_filter(argv[next++]);
  if (next < argc) {
    fprintf(stderr, "usage: test_laws [--long] [PATTERN]\n");
    return EXIT_USAGE;
  }
  return run_seeded_tests();
}
