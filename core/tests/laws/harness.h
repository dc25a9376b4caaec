// What the files of the statistical test programs share: one context, seeded keys and short calls.
#pragma once

#include "../shorthand.h"
#include "checks.h"
#include "grid.h"

#include <math.h>

extern dlrand_context *context;
extern const dlrand_backend *cpu;
extern dlrand_error error;

// float32 and float64 come first.
extern const dlrand_type FLOATS[4];

// The samples of one call, of a case at a range's end, and of an op's central case.
enum { CHUNK = 1 << 13, EDGE_SAMPLES = 1 << 17, CENTRAL_SAMPLES = 1 << 21 };

// What the sample counts of the right samplers are multiplied by. Skewed ones never get more.
extern size_t effort;

#define PARAMS(...) ((dlrand_param[]){__VA_ARGS__})

// Starts a test's definition, and lists the test for the whole program. Its keys follow from its
// name, so it draws the same values when it is run alone.
#define SEEDED_TEST(name)                                                                          \
  static void name(void **state);                                                                  \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    add_seeded_test(#name, name);                                                                  \
  }                                                                                                \
  static void name(__attribute__((unused)) void **state)
void add_seeded_test(const char *name, CMUnitTestFunction test);

dlrand_key fresh_key(void);

dlrand_status try_draw(uint32_t op, dlrand_key key, DLTensor out, const dlrand_param *params,
                       const dlrand_options *options);
void draw(uint32_t op, dlrand_key key, DLTensor out, const dlrand_param *params);

// Each of the output's rows, at most CHUNK, gets its own child of the key.
void draw_by_row(uint32_t op, dlrand_key key, DLTensor out, const dlrand_param *params);

// Returns the program's exit status.
int run_seeded_tests(void);
