#include "pool.h"

#include <dlrand/host.h>

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

enum { LEAST_STACK_BYTES = 512 * 1024 };

// The threads of one process. A forked child has none of them, and their lock may be held for good,
// so it leaves the crew alone and makes its own.
struct crew {
  pid_t process;
  crew *inherited;
  pthread_mutex_t lock;
  pthread_cond_t job_posted, job_done;
  void (*job)(void *argument); // NULL when no call is using the crew.
  void *argument;
  uint32_t vacancies, running, started;
  bool stopping;
  pthread_t threads[];
};

uint32_t usable_cpus(void) {
  cpu_set_t allowed;
  const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                         ? CPU_COUNT(&allowed)
                         : sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (uint32_t)count : 1;
}

static void *serve(void *argument) {
  crew *team = argument;
  pthread_mutex_lock(&team->lock);
  while (!team->stopping) {
    if (!team->vacancies) {
      pthread_cond_wait(&team->job_posted, &team->lock);
      continue;
    }
    team->vacancies--;
    team->running++;
    pthread_mutex_unlock(&team->lock);
    team->job(team->argument);
    pthread_mutex_lock(&team->lock);
    if (!--team->running) pthread_cond_signal(&team->job_done);
  }
  pthread_mutex_unlock(&team->lock);
  return NULL;
}

// Workers block signals, so that the host's handlers run on the host's threads.
static void start_threads(crew *team, uint32_t wanted) {
  pthread_attr_t attributes;
  if (team->started >= wanted || pthread_attr_init(&attributes) != 0) return;
  size_t stack_bytes = 0;
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  if (stack_bytes < LEAST_STACK_BYTES) pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
  sigset_t blocked, saved;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &saved);
  while (team->started < wanted &&
         pthread_create(&team->threads[team->started], &attributes, serve, team) == 0)
    pthread_setname_np(team->threads[team->started++], "dlrand");
  pthread_sigmask(SIG_SETMASK, &saved, NULL);
  pthread_attr_destroy(&attributes);
}

// NULL if there is no memory for one.
static crew *current_crew(pool *workers) {
  const pid_t process = getpid();
  crew *known = atomic_load(&workers->crew);
  if (known && known->process == process) return known;
  void *memory = NULL;
  const size_t bytes = sizeof(crew) + workers->max_threads * sizeof(pthread_t);
  if (dlrand_host_allocate(workers->host, bytes, &memory, NULL) != DLRAND_OK) return NULL;
  crew *made = memory;
  *made = (crew){.process = process,
                 .inherited = known,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .job_posted = PTHREAD_COND_INITIALIZER,
                 .job_done = PTHREAD_COND_INITIALIZER};
  if (atomic_compare_exchange_strong(&workers->crew, &known, made)) return made;
  dlrand_host_release(workers->host, made); // Another thread was first.
  return known;
}

static bool post_job(crew *team, uint32_t helpers, void (*job)(void *argument), void *argument) {
  pthread_mutex_lock(&team->lock);
  const bool is_free = !team->job;
  if (is_free) {
    start_threads(team, helpers);
    team->job = job;
    team->argument = argument;
    team->vacancies = helpers;
  }
  pthread_mutex_unlock(&team->lock);
  for (uint32_t i = 0; is_free && i < helpers; i++) pthread_cond_signal(&team->job_posted);
  return is_free;
}

// Workers that have not woken yet are not waited for: the work is already done.
static void end_job(crew *team) {
  int cancel_state = 0; // Cancelled in the wait, this thread would leave its stack to the workers.
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_mutex_lock(&team->lock);
  team->vacancies = 0;
  while (team->running) pthread_cond_wait(&team->job_done, &team->lock);
  team->job = NULL;
  pthread_mutex_unlock(&team->lock);
  pthread_setcancelstate(cancel_state, NULL);
}

void pool_run(pool *workers, uint32_t threads, void (*job)(void *argument), void *argument) {
  crew *team = current_crew(workers);
  const bool shared = team && post_job(team, threads - 1, job, argument);
  job(argument);
  if (shared) end_job(team);
}

void pool_stop(pool *workers) {
  crew *team = atomic_load(&workers->crew);
  if (team && team->process == getpid()) {
    pthread_mutex_lock(&team->lock);
    team->stopping = true;
    pthread_cond_broadcast(&team->job_posted);
    pthread_mutex_unlock(&team->lock);
    for (uint32_t i = 0; i < team->started; i++) pthread_join(team->threads[i], NULL);
  }
  for (crew *older = NULL; team; team = older) {
    older = team->inherited;
    dlrand_host_release(workers->host, team);
  }
}
