// What the default checks cost, and how the key-reuse check's time grows.
#include "sections.h"

#include <stdlib.h>

enum { ROWS = 32, CLASSES = 128000, LARGE = 1 << 24, FEW_DRAWS = 2000, MANY_DRAWS = 20000 };

// Positive values, so that they may be any parameter.
static DLTensor random_tensor(bench *run, dlrand_type type, int rank, const int64_t *shape) {
  const size_t bytes = dlrand_product(shape, rank) * dlrand_dtype(type).bits / 8;
  const DLTensor made = dlrand_host_tensor(malloc(bytes), type, rank, shape);
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_key key;
  exit_on_error(dlrand_make_key(run->context, NULL, BENCH_SEED, &key, &error), &error);
  exit_on_error(dlrand_exponential(run->context, &key, &made, dlrand_int(1), NULL, &error), &error);
  return made;
}

static void race_unchecked(bench *run, const bench_task *task, dlrand_text name) {
  bench_task unchecked = *task;
  unchecked.options.check_flags = DLRAND_NO_CHECK;
  race_tasks(run, task, &unchecked, name, "DLRAND_NO_CHECK");
}

static void time_categorical(bench *run) {
  static const bench_workload workload = {
      "categorical", DLRAND_OP_CATEGORICAL, DLRAND_INT64, {{0}}};
  static const int64_t shape[] = {ROWS, CLASSES};
  const DLTensor logits = random_tensor(run, DLRAND_FLOAT32, 2, shape);
  bench_task task;
  make_task(run->context, &run->memory, &workload, ROWS, &task);
  task.params[0] = dlrand_tensor(&logits);
  task.params[1] = dlrand_real(0.7);
  race_unchecked(run, &task, row_name("categorical, 32 rows of 128,000"));
  free(logits.data);
}

// `columns` is 1 for parameters by row. A fresh output is disposable, as a binding's own is.
static void time_normal(bench *run, int64_t elements, int64_t columns, dlrand_type type) {
  const int64_t shape[] = {elements / 256, 256}, own[] = {elements / 256, columns};
  const DLTensor mean = random_tensor(run, type, 2, own), std = random_tensor(run, type, 2, own);
  bench_task task;
  make_task(run->context, &run->memory, &WORKLOADS[NORMAL32], elements, &task);
  task.out = random_tensor(run, DLRAND_FLOAT32, 2, shape);
  task.params[0] = dlrand_tensor(&mean);
  task.params[1] = dlrand_tensor(&std);
  const dlrand_text name = row_name("normal, %s, %s by %s", elements == LARGE ? "16 Mi" : "256 Ki",
                                    dlrand_type_name(type), columns > 1 ? "element" : "row");
  race_unchecked(run, &task, name);
  task.options.check_flags = DLRAND_DISPOSABLE_OUTPUT;
  if (columns > 1) race_unchecked(run, &task, row_name("%s, fresh", name.text));
  free(task.out.data);
  free(mean.data);
  free(std.data);
}

// Tiles of 2 x 2 in a grid of that many columns, in a scattered order.
typedef struct tiling {
  dlrand_context *context;
  int64_t tiles, columns;
} tiling;

static void draw_every_tile(const void *argument) {
  const tiling *grid = argument;
  static const dlrand_key key = {"philox", 64, 2, {{BENCH_SEED}}};
  uint32_t words[4];
  const DLTensor out = dlrand_host_tensor(words, DLRAND_UINT32, 2, (int64_t[]){2, 2});
  const int64_t whole[] = {2 * grid->tiles / grid->columns, 2 * grid->columns};
  dlrand_error error = DLRAND_ERROR_INIT;
  exit_on_error(dlrand_check_key_reuse(grid->context, true, &error), &error);
  for (int64_t i = 0; i < grid->tiles; i++) {
    const int64_t tile = i * 7919 % grid->tiles;
    const int64_t offset[] = {tile / grid->columns * 2, tile % grid->columns * 2};
    const dlrand_options box = {
        .size = sizeof box, .shard_rank = 2, .global_shape = whole, .offset = offset};
    exit_on_error(dlrand_bits(grid->context, &key, &out, &box, &error), &error);
  }
  exit_on_error(dlrand_check_key_reuse(grid->context, false, &error), &error);
}

static void time_key_reuse(bench *run, const char *name, int64_t few_columns, int64_t columns) {
  const tiling few = {run->context, FEW_DRAWS, few_columns},
               many = {run->context, MANY_DRAWS, columns};
  contender contenders[] = {{.run = draw_every_tile, .task = &many},
                            {.run = draw_every_tile, .task = &few}};
  race(contenders, 2);
  const spread calls = speed_ratio(&contenders[0], &contenders[1]);
  const double scale = (double)MANY_DRAWS / FEW_DRAWS;
  report_row(&run->results,
             (result){.name = row_name("key reuse, 20,000 %s", name),
                      .against = "2,000, by the shard",
                      .seconds = median_seconds(contenders),
                      .elements = MANY_DRAWS,
                      .bytes = 16.0 * MANY_DRAWS,
                      .ratio = {calls.lower * scale, calls.median * scale, calls.upper * scale}});
}

void time_checks(bench *run) {
  report_section(&run->results, "checks", "The checks");
  time_categorical(run);
  time_normal(run, BENCH_ELEMENTS, 1, DLRAND_FLOAT32);
  for (int64_t elements = BENCH_ELEMENTS; elements <= LARGE; elements *= LARGE / BENCH_ELEMENTS) {
    time_normal(run, elements, 256, DLRAND_FLOAT32);
    time_normal(run, elements, 256, DLRAND_FLOAT64);
  }
  time_key_reuse(run, "bands of rows", 1, 1);
  time_key_reuse(run, "bands of columns", FEW_DRAWS, MANY_DRAWS);
  time_key_reuse(run, "tiles", 40, 125);
}
