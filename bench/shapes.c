#include "shapes.h"
#include "race.h"

#include <dlrand/params.h>

#include <string.h>

enum { ROWS = 1024, KEY_RUN = 4, KEYS = BENCH_ELEMENTS / KEY_RUN };

static void column_shard(task *job) {
  static int64_t shape[] = {ROWS, 250}, global[] = {ROWS, 1000}, offset[] = {0, 251};
  job->out.ndim = job->options.shard_rank = 2;
  job->out.shape = shape;
  job->options.global_shape = global;
  job->options.offset = offset;
}

static void matrix(task *job) {
  static int64_t shape[] = {ROWS, BENCH_ELEMENTS / ROWS};
  job->out.ndim = 2;
  job->out.shape = shape;
}

static void transposed(task *job) {
  static int64_t strides[] = {1, ROWS};
  matrix(job);
  job->out.strides = strides;
}

static void short_runs(task *job) {
  static uint64_t words[KEYS][2];
  static int64_t shape[] = {KEYS, KEY_RUN}, key_shape[] = {KEYS, 2};
  static DLTensor keys;
  for (size_t i = 0; i < KEYS; i++) words[i][0] = i;
  keys = dlrand_host_tensor(words, DLRAND_UINT64, 2, key_shape);
  job->out.ndim = 2;
  job->out.shape = shape;
  job->options.key_batch = &keys;
}

static void row_parameters(task *job) {
  static float values[2][ROWS];
  static int64_t shape[] = {ROWS, 1};
  static DLTensor tensors[2];
  matrix(job);
  for (int i = 0; i < 2; i++) {
    for (int row = 0; row < ROWS; row++) values[i][row] = (float)(row + 2 * i);
    tensors[i] = dlrand_host_tensor(values[i], DLRAND_FLOAT32, 2, shape);
    job->params[i] = dlrand_tensor(&tensors[i]);
  }
}

static const struct {
  const char *name;
  void (*apply)(task *job);
} SHAPES[] = {
    {"column shard, rows of 250", column_shard},
    {"transposed, 1024 x 256", transposed},
    {"64 Ki keys, 4 values each", short_runs},
    {"parameters by row of 256", row_parameters},
};

static double share_of_dense(dlrand_context *context, const buffer *memory, const char *name,
                             void (*apply)(task *job)) {
  const workload *work = WORKLOADS;
  while (strcmp(work->name, name) != 0) work++;
  task dense, shaped;
  make_task(context, memory, work, BENCH_ELEMENTS, &dense);
  make_task(context, memory, work, BENCH_ELEMENTS, &shaped);
  apply(&shaped);
  contender field[] = {{.run = run_dlrand, .task = &shaped}, {.run = run_dlrand, .task = &dense}};
  race(field, 2);
  return speed_ratio(&field[0], &field[1]).median * task_bytes(&shaped) / task_bytes(&dense);
}

void time_shapes(dlrand_context *context, const buffer *memory) {
  printf("\n%-28s %8s %8s\n", "float32, share of dense", "uniform", "normal");
  for (size_t i = 0; i < sizeof SHAPES / sizeof *SHAPES; i++) {
    const double uniform = share_of_dense(context, memory, "uniform float32", SHAPES[i].apply);
    const double normal = share_of_dense(context, memory, "normal float32", SHAPES[i].apply);
    printf("%-28s %7.0f%% %7.0f%%\n", SHAPES[i].name, 100 * uniform, 100 * normal);
  }
}
