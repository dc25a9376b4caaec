// Short ways to make Rngs, draw one number, and run code in a forked child.
#pragma once

#include "fixture.h"

#include <sys/wait.h>
#include <unistd.h>

// Each test gets a context of its own.
#define FRESH_TEST(name) TEST_WITH(name, open_context, close_context)

static inline dlrand_rng *seeded(const char *generator, uint64_t seed) {
  dlrand_rng *rng = NULL;
  assert_ok(dlrand_rng_create(context, generator, &seed, &rng, &error));
  return rng;
}

// With an op that the generator has. It asserts nothing, so any thread or child may call it.
static inline dlrand_status try_number(const dlrand_key *key, dlrand_rng *rng, uint64_t *number,
                                       dlrand_error *cause) {
  const dlrand_options *options = OPTIONS(.rng = rng);
  if (strcmp(key ? key->generator : dlrand_rng_generator(rng), "xla") == 0) {
    const DLTensor out = TENSOR(number, DLRAND_UINT64, 1);
    return dlrand_bits(context, key, &out, options, cause);
  }
  const DLTensor out = TENSOR(number, DLRAND_FLOAT64, 1);
  return dlrand_uniform(context, key, &out, dlrand_real(0), dlrand_real(1), options, cause);
}

static inline uint64_t next_number(dlrand_rng *rng) {
  uint64_t number = 0;
  assert_ok(try_number(NULL, rng, &number, &error));
  return number;
}

static inline uint64_t number_of(dlrand_key key) {
  uint64_t number = 0;
  assert_ok(try_number(&key, NULL, &number, &error));
  return number;
}

// Gives what `work` returns in a forked child.
static inline uint64_t in_child(uint64_t (*work)(dlrand_rng *rng), dlrand_rng *rng) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  const pid_t child = fork();
  assert_true(child >= 0);
  uint64_t result = 0;
  if (!child) {
    result = work(rng);
    _exit(write(ends[1], &result, sizeof result) != sizeof result);
  }
  close(ends[1]);
  assert_int_equal(read(ends[0], &result, sizeof result), sizeof result);
  close(ends[0]);
  assert_int_equal(waitpid(child, NULL, 0), child);
  return result;
}

// 0 if the draw fails.
static inline uint64_t number_or_zero(dlrand_rng *rng) {
  uint64_t number = 0;
  return try_number(NULL, rng, &number, &error) == DLRAND_OK ? number : 0;
}
