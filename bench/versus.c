// The ops beside other libraries, and beside another build of dlrand.
#include "peers.h"
#include "sections.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// A peer that was not found at build time has no way to enter.
#ifndef HAVE_MKL
const peer MKL_PEER = {0}, MKL_MT19937_PEER = {0}, MKL_ARS5_PEER = {0};
#endif
#ifndef HAVE_RANDOM123
const peer RANDOM123_PEER = {0};
#endif

enum { SMALL_CALL = 16, MEDIUM_CALL = 1000 };

dlrand_text row_name(const char *format, ...) {
  dlrand_text name;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(name.text, sizeof name.text, format, arguments);
  va_end(arguments);
  return name;
}

static void report_race(bench *run, const contender *ours, result row) {
  const task *job = ours->task;
  row.seconds = median_seconds(ours);
  row.elements = (double)dlrand_element_count(&job->out);
  row.bytes = task_bytes(job);
  report_row(&run->results, row);
}

void race_tasks(bench *run, const task *job, const task *base, dlrand_text name,
                const char *against) {
  contender field[] = {{.run = run_dlrand, .task = job}, {.run = run_dlrand, .task = base}};
  race(field, 2);
  const spread calls = speed_ratio(&field[0], &field[1]);
  const double size =
      (double)dlrand_element_count(&job->out) / (double)dlrand_element_count(&base->out);
  report_race(run, field,
              (result){.name = name,
                       .against = against,
                       .ratio = {calls.lower * size, calls.median * size, calls.upper * size}});
}

// The peer's fastest method counts.
static void race_peer(bench *run, const peer *other, const task *job, dlrand_text name) {
  contender field[1 + MOST_METHODS] = {{.run = run_dlrand, .task = job}};
  const size_t methods = other->enter ? other->enter(other, job, field + 1) : 0;
  if (!methods) return;
  race(field, 1 + methods);
  const contender *best = &field[1];
  for (size_t i = 2; i <= methods; i++)
    if (median_seconds(&field[i]) < median_seconds(best)) best = &field[i];
  report_race(run, field,
              (result){.name = name, .against = other->name, .ratio = speed_ratio(field, best)});
}

void race_mkl(bench *run, const task *job, dlrand_text name) {
  race_peer(run, &MKL_PEER, job, name);
}

// A peer that gave other bits would not be doing the same work.
static bool gives_our_bits(bench *run, const peer *other) {
  const buffer *memory = &run->memory;
  uint32_t ours[1024];
  task job;
  make_task(run->context, memory, &WORKLOADS[BITS32], sizeof ours / sizeof *ours, &job);
  run_dlrand(&job);
  if (buffer_download(memory, sizeof ours, NULL) != DLRAND_OK) return false;
  memcpy(ours, memory->host, sizeof ours);
  memset(memory->host, 0, sizeof ours);
  contender methods[MOST_METHODS];
  if (!other->enter(other, &job, methods)) return false;
  methods[0].run(methods[0].task);
  return memcmp(ours, memory->host, sizeof ours) == 0;
}

static dlrand_text start_peer(bench *run, const peer *other) {
  const dlrand_text description = other->start(run->results.device);
  printf("%s: %s\n", other->name, description.text);
  if (gives_our_bits(run, other)) return description;
  (void)fprintf(stderr, "%s does not give dlrand's bits\n", other->name);
  exit(EXIT_FAILURE);
}

void start_peers(bench *run) {
  if (MKL_PEER.start)
    run->results.mkl = start_peer(run, &MKL_PEER);
  else
    printf("MKL was not found at build time, so its rows are left out.\n");
  if (RANDOM123_PEER.start) start_peer(run, &RANDOM123_PEER);
}

void time_philox_peers(bench *run) {
  report_section(&run->results, "philox", "Beside other Philox libraries");
  for (int work = 0; work < WORKLOAD_COUNT; work++) {
    task job;
    make_task(run->context, &run->memory, &WORKLOADS[work], BENCH_ELEMENTS, &job);
    const dlrand_text name = row_name("%s", job.work->name);
    race_mkl(run, &job, name);
    race_peer(run, &RANDOM123_PEER, &job, name);
  }
}

void time_small_calls(bench *run) {
  static const struct {
    int work, elements;
  } calls[] = {{UNIFORM32, SMALL_CALL},
               {NORMAL32, SMALL_CALL},
               {NARROW_RANDINT, SMALL_CALL},
               {BERNOULLI, SMALL_CALL},
               {UNIFORM32, MEDIUM_CALL}};
  report_section(&run->results, "small", "Small calls, beside an open stream");
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    task job;
    make_task(run->context, &run->memory, &WORKLOADS[calls[i].work], calls[i].elements, &job);
    race_mkl(run, &job, row_name("%s, %d a call", job.work->name, calls[i].elements));
  }
}

void time_other_generators(bench *run) {
  report_section(&run->results, "generators", "Beside other generators, in cache");
  for (int work = 0; work < HEADLINE_WORKLOADS; work++) {
    task job;
    make_task(run->context, &run->memory, &WORKLOADS[work], BENCH_ELEMENTS, &job);
    race_peer(run, &MKL_MT19937_PEER, &job, row_name("%s", job.work->name));
    race_peer(run, &MKL_ARS5_PEER, &job, row_name("%s", job.work->name));
  }
}

void time_clang_build(bench *run) {
  if (!run->clang_plugin) return;
  const dlrand_backend *other = NULL;
  dlrand_error error = DLRAND_ERROR_INIT;
  exit_on_error(dlrand_open_backend(run->context, run->clang_plugin, NULL, &other, &error), &error);
  report_section(&run->results, "clang", "The plugin as Clang builds it");
  for (const workload *work = WORKLOADS; work->name; work++) {
    task job, base;
    make_task(run->context, &run->memory, work, BENCH_ELEMENTS, &job);
    make_task(run->context, &run->memory, work, BENCH_ELEMENTS, &base);
    job.options.backend = other;
    race_tasks(run, &job, &base, row_name("%s", work->name), COMPILER_NAME);
  }
  dlrand_close_backend(other);
}
