// What is timed, and dlrand's way of running it: through the public API, validation included.
#ifndef DLRAND_BENCH_WORKLOADS_H
#define DLRAND_BENCH_WORKLOADS_H

#include "support/buffer.h"

enum { BENCH_SEED = 42, BENCH_ELEMENTS = 256 * 1024 };

typedef struct workload {
  const char *name;
  uint32_t op;
  dlrand_type type;
  dlrand_param params[2];
} workload;

// Ends with a NULL name.
extern const workload WORKLOADS[];

// A workload on a dense vector. Change `out`, `params` or `options` for another shape.
typedef struct task {
  const workload *work;
  dlrand_context *context;
  const buffer *memory;
  int64_t elements;
  DLTensor out;
  dlrand_param params[2];
  dlrand_options options;
} task;

// `result` points into itself, so it must not move.
void make_task(dlrand_context *context, const buffer *memory, const workload *work,
               int64_t elements, task *result);

// A contender's `run` for a task. It waits for the device, and ends the program on an error.
void run_dlrand(const void *argument);

double task_bytes(const task *job);

#endif
