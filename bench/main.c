// dlrand_bench [BACKEND]: a backend beside its peers, on one thread. docs/performance.md has the
// method.
#include "peers.h"
#include "shapes.h"

#include <dlrand/error.h>

#include <sched.h>
#include <stdlib.h>

static const peer *const PEERS[] = {
#ifdef HAVE_MKL
    &MKL_PEER,
#endif
#ifdef HAVE_RANDOM123
    &RANDOM123_PEER,
#endif
    NULL,
};

enum { PEER_SLOTS = 3, SMALL_CALL = 16 };

// A peer that gave other bits would not be doing the same work.
static bool gives_our_bits(const peer *other, dlrand_context *context, const buffer *memory) {
  uint32_t ours[1024];
  task job;
  make_task(context, memory, &WORKLOADS[0], sizeof ours / sizeof *ours, &job);
  run_dlrand(&job);
  if (buffer_download(memory, sizeof ours, NULL) != DLRAND_OK) return false;
  memcpy(ours, memory->host, sizeof ours);
  memset(memory->host, 0, sizeof ours);
  contender methods[MOST_METHODS];
  other->enter(&job, methods);
  methods[0].run(&job);
  return memcmp(ours, memory->host, sizeof ours) == 0;
}

static void print_best(const contender *ours, const contender *methods, size_t count) {
  if (!count) {
    printf(" %22s", "-");
    return;
  }
  const contender *best = methods;
  for (size_t i = 1; i < count; i++)
    if (median_seconds(&methods[i]) < median_seconds(best)) best = &methods[i];
  const spread ratio = speed_ratio(ours, best);
  printf("  %6.2fx (%5.2f-%5.2f)", ratio.median, ratio.lower, ratio.upper);
}

static void time_row(const char *name, const task *job) {
  contender field[1 + PEER_SLOTS * MOST_METHODS] = {{.run = run_dlrand, .task = job}};
  size_t starts[PEER_SLOTS] = {1}, peers = 0;
  for (; PEERS[peers]; peers++)
    starts[peers + 1] = starts[peers] + PEERS[peers]->enter(job, field + starts[peers]);
  race(field, starts[peers]);
  printf("%-28s %8.2f", name, task_bytes(job) / median_seconds(field) / 1e9);
  for (size_t i = 0; i < peers; i++)
    print_best(field, field + starts[i], starts[i + 1] - starts[i]);
  printf("\n");
}

static dlrand_status compare(dlrand_context *context, const buffer *memory, dlrand_error *error) {
  const char *device = memory->backend->info->name;
  printf("dlrand %s on %s, one thread, %d elements\n", dlrand_version(), device, BENCH_ELEMENTS);
  if (!PEERS[0]) printf("No peer was found at build time; ./dev bench installs them.\n");
  for (size_t i = 0; PEERS[i]; i++) {
    printf("%s: %s\n", PEERS[i]->name, PEERS[i]->start(device).text);
    if (!gives_our_bits(PEERS[i], context, memory))
      return DLRAND_INVALID(error, "%s does not give dlrand's bits", PEERS[i]->name);
  }
  printf("Ratios are dlrand's speed over the peer's: the median of %d rounds, and the quartiles.\n",
         RACE_ROUNDS);
  printf("\n%-28s %8s", "", "GB/s");
  for (size_t i = 0; PEERS[i]; i++) printf(" %22s", PEERS[i]->name);
  printf("\n");
  task job;
  for (const workload *work = WORKLOADS; work->name; work++) {
    make_task(context, memory, work, BENCH_ELEMENTS, &job);
    time_row(work->name, &job);
  }
  make_task(context, memory, &WORKLOADS[1], SMALL_CALL, &job);
  time_row("uniform float32, 16 a call", &job);
  if (!memory->memory) time_shapes(context, memory);
  return DLRAND_OK;
}

static void stay_on_this_cpu(void) {
  const int current = sched_getcpu();
  if (current < 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)current, &one);
  (void)sched_setaffinity(0, sizeof one, &one);
}

int main(int count, char **words) {
  stay_on_this_cpu();
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_context *context = NULL;
  const dlrand_backend *backend = NULL;
  buffer memory = {0};
  const bool failed =
      dlrand_open(&(dlrand_config){.size = sizeof(dlrand_config), .max_threads = 1}, &context,
                  &error) ||
      dlrand_open_backend(context, count > 1 ? words[1] : "cpu", NULL, &backend, &error) ||
      buffer_allocate(backend, BENCH_ELEMENTS * sizeof(double), &memory, &error) ||
      compare(context, &memory, &error);
  if (failed) (void)fprintf(stderr, "%s\n", error.message);
  buffer_free(&memory);
  dlrand_close_backend(backend);
  dlrand_close(context);
  return failed;
}
