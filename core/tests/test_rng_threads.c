// Rngs and the key-reuse check under many threads, and a fork in the middle of a draw.
#include "rng_fixture.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 2000, TOTAL = THREADS * ROUNDS };

static dlrand_rng *shared; // NULL for the default.
static uint64_t drawn[TOTAL], in_turn[TOTAL];
static atomic_int successes;

static void run_threads(void *(*work)(void *numbers)) {
  pthread_t threads[THREADS];
  successes = 0;
  for (size_t i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, work, drawn + i * ROUNDS), 0);
  for (size_t i = 0; i < THREADS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
}

static void *draw_and_be_refused(void *numbers) {
  dlrand_rng *rng = shared;
  if (!rng && dlrand_default_rng(context, NULL, &rng, NULL)) return NULL;
  const DLTensor nowhere = TENSOR(NULL, DLRAND_UINT64, 1);
  for (int i = 0; i < ROUNDS; i++)
    successes += try_number(NULL, rng, (uint64_t *)numbers + i, NULL) == DLRAND_OK &&
                 dlrand_bits(context, NULL, &nowhere, OPTIONS(.rng = rng), NULL) != DLRAND_OK;
  return NULL;
}

static int compare(const void *a, const void *b) {
  return memcmp(a, b, sizeof(uint64_t));
}

FRESH_TEST(threads_share_out_one_stream) {
  static const char *const generators[] = {NULL, "threefry", "mt19937"};
  for (size_t g = 0; g < COUNT(generators); g++) {
    shared = generators[g] ? seeded(generators[g], 4) : NULL;
    run_threads(draw_and_be_refused);
    assert_int_equal(successes, TOTAL);
    if (!shared) assert_ok(dlrand_default_rng(context, NULL, &shared, &error));
    uint64_t seed = 0;
    assert_ok(dlrand_rng_initial_seed(shared, &seed, &error));
    assert_ok(dlrand_rng_seed(shared, seed, &error));
    for (int i = 0; i < TOTAL; i++) in_turn[i] = next_number(shared);
    qsort(drawn, TOTAL, sizeof *drawn, compare);
    qsort(in_turn, TOTAL, sizeof *drawn, compare);
    assert_memory_equal(drawn, in_turn, sizeof drawn);
    dlrand_rng_free(shared);
  }
}

static void *use_every_key(void *numbers) {
  if (dlrand_check_key_reuse(context, true, NULL) ||
      dlrand_manual_seed(context, &(DLDevice){kDLCUDA, 0}, 1, NULL))
    return NULL;
  for (uint64_t i = 0; i < ROUNDS; i++) {
    const dlrand_key key = dlrand_philox_key(i);
    successes += try_number(&key, NULL, numbers, NULL) == DLRAND_OK;
  }
  return NULL;
}

FRESH_TEST(one_thread_wins_each_key) {
  run_threads(use_every_key);
  assert_int_equal(successes, ROUNDS);
}

static pthread_barrier_t meeting;

// Stops a large draw inside the plugin, with its Rng locked, between two meetings.
static void pausing_for(void *user, uint32_t count, void (*task)(void *, uint32_t),
                        void *argument) {
  (void)user;
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
  for (uint32_t i = 0; i < count; i++) task(argument, i);
}

static void *draw_many(void *rng) {
  static uint32_t words[1 << 22];
  const DLTensor out = TENSOR(words, DLRAND_UINT32, COUNT(words));
  successes = dlrand_bits(context, NULL, &out, OPTIONS(.rng = rng), NULL) == DLRAND_OK;
  return NULL;
}

// The parent is drawing the next values, so only a state that is saved may repeat them.
static uint64_t number_once_restored(dlrand_rng *rng) {
  uint8_t saved[64];
  if (dlrand_rng_get_state(rng, saved, sizeof saved, NULL) || number_or_zero(rng)) return 0;
  return dlrand_rng_set_state(rng, saved, sizeof saved, NULL) ? 0 : number_or_zero(rng);
}

TEST(a_child_forked_during_a_draw_finds_the_rng_as_before_it) {
  const dlrand_host host = {.size = sizeof host, .thread_count = 2, .parallel_for = pausing_for};
  const dlrand_config config = {.size = sizeof config, .host = &host, .max_threads = 2};
  assert_ok(dlrand_open(&config, &context, &error));
  dlrand_rng *rng = seeded(NULL, 6), *twin = seeded(NULL, 6);
  pthread_t thread;
  assert_int_equal(pthread_barrier_init(&meeting, NULL, 2), 0);
  assert_int_equal(pthread_create(&thread, NULL, draw_many, rng), 0);
  pthread_barrier_wait(&meeting);
  const uint64_t childs = in_child(number_once_restored, rng);
  pthread_barrier_wait(&meeting);
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_int_equal(successes, 1);
  assert_int_equal(childs, next_number(twin));
  assert_int_equal(next_number(rng), next_number(twin));
  dlrand_rng_free(rng);
  dlrand_rng_free(twin);
  dlrand_close(context);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
