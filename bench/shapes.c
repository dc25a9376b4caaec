// Awkward shapes and types, beside a dense float32 vector.
#include "sections.h"

#include <stdlib.h>

enum { ROWS = 1024, KEY_RUN = 4 };

static void matrix(task *job, int64_t rows, int64_t columns) {
  job->shape[0] = rows;
  job->shape[1] = columns;
  job->out.ndim = 2;
  job->out.shape = job->shape;
}

static void column_shard(task *job) {
  static const int64_t global[] = {ROWS, 1000}, offset[] = {0, 251};
  matrix(job, ROWS, 250);
  job->options.shard_rank = 2;
  job->options.global_shape = global;
  job->options.offset = offset;
}

static void transposed(task *job) {
  static int64_t strides[] = {1, ROWS};
  matrix(job, ROWS, BENCH_ELEMENTS / ROWS);
  job->out.strides = strides;
}

static void row_parameters(task *job) {
  static float values[2][ROWS];
  static const int64_t shape[] = {ROWS, 1};
  static DLTensor tensors[2];
  matrix(job, ROWS, BENCH_ELEMENTS / ROWS);
  for (int i = 0; i < 2; i++) {
    for (int row = 0; row < ROWS; row++) values[i][row] = (float)(row + 2 * i);
    tensors[i] = dlrand_host_tensor(values[i], DLRAND_FLOAT32, 2, shape);
    job->params[i] = dlrand_tensor(&tensors[i]);
  }
}

void *use_short_runs(task *job) {
  const int64_t count = job->elements / KEY_RUN;
  struct {
    DLTensor tensor;
    int64_t shape[2];
    uint64_t words[][2];
  } *keys = malloc(sizeof *keys + (size_t)count * sizeof *keys->words);
  if (!keys) abort();
  for (int64_t i = 0; i < count; i++) keys->words[i][0] = keys->words[i][1] = (uint64_t)i;
  keys->shape[0] = count;
  keys->shape[1] = 2;
  keys->tensor = dlrand_host_tensor(keys->words, DLRAND_UINT64, 2, keys->shape);
  matrix(job, count, KEY_RUN);
  job->options.key_batch = &keys->tensor;
  return keys;
}

static void time_shapes_of(bench *run, int work) {
  static const struct {
    const char *name;
    void (*apply)(task *job); // NULL for short runs.
  } shapes[] = {
      {"column shard, rows of 250", column_shard},
      {"transposed, 1024 x 256", transposed},
      {"parameters by row of 256", row_parameters},
      {"64 Ki keys, 4 values each", NULL},
  };
  task dense, shaped;
  make_task(run->context, &run->memory, &WORKLOADS[work], BENCH_ELEMENTS, &dense);
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    make_task(run->context, &run->memory, dense.work, BENCH_ELEMENTS, &shaped);
    void *keys = NULL;
    if (shapes[i].apply)
      shapes[i].apply(&shaped);
    else
      keys = use_short_runs(&shaped);
    race_tasks(run, &shaped, &dense, row_name("%s, %s", dense.work->name, shapes[i].name), "dense");
    free(keys);
  }
}

void time_shapes(bench *run) {
  report_section(&run->results, "shapes", "Shapes and types");
  time_shapes_of(run, UNIFORM32);
  time_shapes_of(run, NORMAL32);
  task narrow, dense;
  make_task(run->context, &run->memory, &WORKLOADS[NORMAL_BFLOAT16], BENCH_ELEMENTS, &narrow);
  make_task(run->context, &run->memory, &WORKLOADS[NORMAL32], BENCH_ELEMENTS, &dense);
  race_tasks(run, &narrow, &dense, row_name("%s", narrow.work->name), "float32");
}
