// The library when memory or threads run out, under many threads, and over many lifetimes.
#include "counted_host.h"
#include "fixture.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

enum { LARGE = 1 << 21, CLASSES = 1 << 16, DRAWS = 1 << 12, RNGS = 3, THREADS = 32 };

static atomic_int thread_countdown = NEVER; // The start that finds it at 0 fails.

static const dlrand_config COUNTED = {.size = sizeof COUNTED, .host = &COUNTING, .max_threads = 4};

typedef int thread_starter(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
__attribute__((weak))
thread_starter __interceptor_pthread_create; // A sanitizer's, if there is one.

// The plugin gets this one.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
__attribute__((visibility("default"))) int pthread_create(pthread_t *thread,
                                                          const pthread_attr_t *attributes,
                                                          void *(*work)(void *), void *argument) {
  if (thread_countdown-- == 0) return EAGAIN;
  thread_starter *start = __interceptor_pthread_create;
  if (!start)
    memcpy((void *)&start, (void *)&(void *){dlsym(RTLD_NEXT, "pthread_create")}, sizeof start);
  return start(thread, attributes, work, argument);
}

typedef struct outputs {
  uint32_t words[LARGE];
  int32_t picks[DRAWS];
} outputs;
static outputs expected, actual;

// Makes every kind of allocation that the library and the CPU plugin have.
static dlrand_status use_everything(dlrand_context *own, dlrand_rng **rngs, outputs *results) {
  static const float logits[CLASSES];
  const DLTensor words = TENSOR(results->words, DLRAND_UINT32, LARGE),
                 picks = TENSOR(results->picks, DLRAND_INT32, DRAWS),
                 row = TENSOR((void *)logits, DLRAND_FLOAT32, CLASSES);
  dlrand_key key;
  DLRAND_TRY(dlrand_rng_create(own, NULL, &(uint64_t){1}, &rngs[0], &error));
  DLRAND_TRY(dlrand_rng_spawn(rngs[0], 2, &rngs[1], &error));
  DLRAND_TRY(dlrand_rng_next_key(rngs[2], &key, &error));
  DLRAND_TRY(dlrand_check_key_reuse(own, true, &error));
  DLRAND_TRY(dlrand_categorical(own, &key, &picks, &row, dlrand_int(1), NULL, &error));
  dlrand_rng *default_rng = NULL;
  DLRAND_TRY(dlrand_manual_seed(own, &words.device, 2, &error));
  DLRAND_TRY(dlrand_default_rng(own, NULL, &default_rng, &error));
  return dlrand_bits(own, NULL, &words, OPTIONS(.rng = default_rng), &error);
}

static dlrand_status run_once(outputs *results) {
  dlrand_context *own = NULL;
  dlrand_rng *rngs[RNGS] = {NULL};
  memset(results, 0, sizeof *results);
  dlrand_status status = dlrand_open(&COUNTED, &own, &error);
  if (status == DLRAND_OK) status = use_everything(own, rngs, results);
  for (int i = 0; i < RNGS; i++) dlrand_rng_free(rngs[i]);
  dlrand_close(own);
  assert_int_equal(live_blocks, 0);
  return status;
}

// Fails one call in each run, until a run ends before it. Counts the two ways in which they end.
static void fail_each_in_turn(atomic_int *countdown, int *errors, int *right_answers) {
  assert_ok(run_once(&expected));
  for (int turn = 0;; turn++) {
    *countdown = turn;
    const dlrand_status status = run_once(&actual);
    if (atomic_exchange(countdown, NEVER) >= 0) return;
    if (status == DLRAND_OK) {
      assert_int_equal(memcmp(&actual, &expected, sizeof actual), 0);
      ++*right_answers;
    } else {
      assert_int_equal(status, DLRAND_OUT_OF_MEMORY);
      assert_contains(error.message, "allocate");
      ++*errors;
    }
  }
}

TEST(a_failed_allocation_is_an_error_or_a_slower_answer) {
  int errors = 0, right_answers = 0;
  fail_each_in_turn(&allocation_countdown, &errors, &right_answers);
  assert_true(errors >= 9 && right_answers >= 1);
}

TEST(a_failed_thread_start_is_a_slower_answer) {
  int errors = 0, right_answers = 0;
  fail_each_in_turn(&thread_countdown, &errors, &right_answers);
  assert_int_equal(errors, 0);
  assert_int_equal(right_answers, 3);
}

static pthread_barrier_t starting_line;
static atomic_int next_shard;

// Each thread fills its shard in pieces, and then all of a buffer that wants the pool.
static void *fill_a_shard(void *shared) {
  enum { SHARD = LARGE / THREADS, PIECE = 1 << 10, WHOLE = 1 << 19 };
  const dlrand_key key = dlrand_philox_key(42);
  const int64_t first = (int64_t)next_shard++ * SHARD;
  bool right = true;
  pthread_barrier_wait(&starting_line);
  for (int64_t start = first; start < first + SHARD; start += PIECE) {
    const DLTensor piece = TENSOR(actual.words + start, DLRAND_UINT32, PIECE);
    right &= !dlrand_bits(shared, &key, &piece, OPTIONS(.index_origin = (uint64_t)start), NULL);
  }
  const DLTensor whole = TENSOR(malloc(WHOLE * sizeof(uint32_t)), DLRAND_UINT32, WHOLE);
  right &= !dlrand_bits(shared, &key, &whole, NULL, NULL) &&
           memcmp(whole.data, expected.words, WHOLE * sizeof(uint32_t)) == 0;
  free(whole.data);
  return right ? shared : NULL;
}

TEST(many_threads_share_a_new_context) {
  const dlrand_key key = dlrand_philox_key(42);
  const DLTensor whole = TENSOR(expected.words, DLRAND_UINT32, LARGE);
  assert_ok(dlrand_bits(context, &key, &whole, NULL, &error));
  dlrand_context *shared = NULL;
  assert_ok(dlrand_open(&COUNTED, &shared, &error));
  pthread_t threads[THREADS];
  pthread_barrier_init(&starting_line, NULL, THREADS);
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, fill_a_shard, shared), 0);
  for (int i = 0; i < THREADS; i++) {
    void *result = NULL;
    pthread_join(threads[i], &result);
    assert_non_null(result);
  }
  dlrand_close(shared);
  assert_int_equal(memcmp(actual.words, expected.words, sizeof actual.words), 0);
  assert_int_equal(live_blocks, 0);
}

static int open_files(void) {
  int count = 0;
  DIR *folder = opendir("/proc/self/fd");
  while (folder && readdir(folder)) count++;
  if (folder) closedir(folder);
  return count;
}

TEST(ten_thousand_contexts_leave_nothing_behind) {
  const int files = open_files();
  for (uint64_t cycle = 0; cycle < 10000; cycle++) {
    dlrand_context *own = NULL;
    dlrand_key key;
    const DLTensor out = TENSOR(actual.words, DLRAND_UINT32, cycle % 100 ? 4 : LARGE / 4);
    assert_ok(dlrand_open(&COUNTED, &own, &error));
    assert_ok(dlrand_make_key(own, NULL, 42, &key, &error));
    actual.words[0] = 0;
    assert_ok(dlrand_bits(own, &key, &out, NULL, &error));
    assert_int_equal(actual.words[0], 2632642643);
    dlrand_close(own);
  }
  assert_int_equal(live_blocks, 0);
  assert_int_equal(open_files(), files);
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
