// What is timed, and dlrand's way of running it: through the public API, validation included.
#pragma once

#include "support/buffer.h"

enum { BENCH_SEED = 42, BENCH_ELEMENTS = 256 * 1024 };

typedef struct bench_workload {
  const char *name;
  uint32_t op;
  dlrand_type type;
  dlrand_param params[2];
} bench_workload;

// Places in WORKLOADS, whose last entry has a NULL name. The first three are the headline ones.
enum {
  BITS32,
  UNIFORM32,
  NORMAL32,
  SHIFTED_UNIFORM32,
  UNIFORM64,
  NORMAL64,
  NORMAL_BFLOAT16,
  NARROW_RANDINT,
  WIDE_RANDINT,
  BERNOULLI,
  WORKLOAD_COUNT
};
enum { HEADLINE_WORKLOADS = 3 };
extern const bench_workload WORKLOADS[];

// A workload on a dense vector. Change `out`, `params` or `options` for another shape.
typedef struct bench_task {
  const bench_workload *workload;
  dlrand_context *context;
  const buffer *memory;
  int64_t elements;
  DLTensor out;
  dlrand_param params[2];
  dlrand_options options;
  int64_t shape[2]; // Storage for another shape.
  bool two_threads; // Tells a peer that the backend has them.
} bench_task;

// `result` points into itself, so it must not move.
void make_task(dlrand_context *context, const buffer *memory, const bench_workload *workload,
               int64_t elements, bench_task *result);

// A contender's `run` for a task. It waits for the device, and ends the program on an error.
void run_dlrand(const void *argument);

void exit_on_error(dlrand_status status, const dlrand_error *error);

double task_bytes(const bench_task *task);
