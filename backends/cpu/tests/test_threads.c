// When threads start, whose they are, and what a fork does to them.
#include "own_threads.h"
#include "support/test_list.h"

#include <dlrand.h>
#include <dlrand/philox.h>

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 1 << 21, SMALL = 1 << 16 };

static float expected[LARGE], mine[LARGE], theirs[LARGE];
static dlrand_error error = DLRAND_ERROR_INIT;

static dlrand_context *open_with(uint32_t max_threads, const dlrand_host *host) {
  const dlrand_config config = {.size = sizeof config, .host = host, .max_threads = max_threads};
  dlrand_context *context = NULL;
  assert_int_equal(dlrand_open(&config, &context, &error), DLRAND_OK);
  return context;
}

static dlrand_status fill(dlrand_context *context, float *values, int64_t count) {
  const dlrand_key key = dlrand_philox_key(42);
  const DLTensor out = dlrand_host_tensor(values, DLRAND_FLOAT32, 1, &count);
  return dlrand_normal(context, &key, &out, dlrand_real(0), dlrand_real(1), NULL, &error);
}

static bool fills_right(dlrand_context *context, float *values, int64_t count) {
  const size_t bytes = (size_t)count * sizeof *values;
  memset(values, 0, bytes);
  return fill(context, values, count) == DLRAND_OK &&
         memcmp((const char *)values, (const char *)expected, bytes) == 0;
}

static int fill_on_one_thread(void **state) {
  (void)state;
  unsetenv("DLRAND_NUM_THREADS");
  dlrand_context *context = open_with(1, NULL);
  const int failed = fill(context, expected, LARGE) || own_threads();
  dlrand_close(context);
  return failed;
}

TEST_WITH(threads_start_only_for_large_fills, NULL, no_threads_are_left) {
  dlrand_context *context = open_with(4, NULL);
  assert_true(fills_right(context, mine, SMALL));
  assert_int_equal(own_threads(), 0);
  assert_true(fills_right(context, mine, LARGE));
  assert_int_equal(own_threads(), 3);
  dlrand_close(context);
}

TEST_WITH(the_environment_sets_the_thread_count, NULL, no_threads_are_left) {
  setenv("DLRAND_NUM_THREADS", "two", 1);
  dlrand_context *context = open_with(0, NULL);
  assert_int_equal(fill(context, mine, SMALL), DLRAND_INVALID_ARGUMENT);
  assert_contains(error.message, "DLRAND_NUM_THREADS is \"two\"");
  setenv("DLRAND_NUM_THREADS", "3", 1);
  assert_true(fills_right(context, mine, LARGE));
  assert_int_equal(own_threads(), 2);
  dlrand_close(context);
  unsetenv("DLRAND_NUM_THREADS");
}

static void count_tasks(void *user, uint32_t count, void (*task)(void *argument, uint32_t i),
                        void *argument) {
  *(uint32_t *)user += count;
  while (count--) task(argument, count);
}

TEST_WITH(a_lent_pool_replaces_our_own, NULL, no_threads_are_left) {
  uint32_t tasks = 0;
  const dlrand_host host = {sizeof host, 5, &tasks, NULL, NULL, count_tasks};
  dlrand_context *context = open_with(0, &host);
  assert_true(fills_right(context, mine, LARGE));
  assert_int_equal(tasks, 5);
  assert_int_equal(own_threads(), 0);
  dlrand_close(context);
}

// Each thread writes to both halves of the run.
TEST_WITH(threads_share_a_run_of_nx, NULL, no_threads_are_left) {
  const dlrand_key key = {"nx", 32, 2, {{42}}};
  const int64_t count = 3 * SMALL + 1001;
  for (uint32_t threads = 1; threads <= 3; threads += 2) {
    dlrand_context *context = open_with(threads, NULL);
    float *values = threads == 1 ? mine : theirs;
    memset(values, 0, (size_t)(count + 1) * sizeof *values);
    const DLTensor out = dlrand_host_tensor(values, DLRAND_FLOAT32, 1, &count);
    assert_int_equal(
        dlrand_normal(context, &key, &out, dlrand_real(0), dlrand_real(1), NULL, &error),
        DLRAND_OK);
    assert_int_equal(own_threads(), threads - 1);
    dlrand_close(context);
    assert_int_equal(no_threads_are_left(NULL), 0);
  }
  assert_memory_equal(mine, theirs, (size_t)(count + 1) * sizeof *mine);
}

static atomic_bool stopping;

static void *fill_until_stopped(void *context) {
  while (!stopping)
    if (!fills_right(context, theirs, LARGE)) return NULL;
  return context;
}

// The child must give the right values, on threads of its own, and be able to close the context.
static void run_child(dlrand_context *context) {
  alarm(60);
  const bool right = fills_right(context, mine, LARGE) && own_threads() == 2;
  dlrand_close(context);
  _exit(!right);
}

__attribute__((weak)) void __tsan_init(void);

TEST_WITH(a_fork_during_a_fill_is_safe, NULL, no_threads_are_left) {
  if (__tsan_init) {
    puts("skipped: the fork, since ThreadSanitizer cannot follow threads that start after one");
    skip();
  }
  dlrand_context *context = open_with(3, NULL);
  assert_true(fills_right(context, mine, LARGE));
  pthread_t busy;
  assert_int_equal(pthread_create(&busy, NULL, fill_until_stopped, context), 0);
  for (int i = 0; i < 30; i++) {
    assert_true(fills_right(context, mine, LARGE)); // Two callers also contend for the pool.
    const pid_t child = fork();
    if (child == 0) run_child(context);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
  }
  stopping = true;
  void *result = NULL;
  pthread_join(busy, &result);
  assert_non_null(result);
  dlrand_close(context);
}

int main(void) {
  return run_defined_tests(fill_on_one_thread, NULL);
}
