#include "workloads.h"

#include <dlrand/philox.h>

// clang-format off
#define REAL(x) {DLRAND_PARAM_DOUBLE, 0, {.f64 = (x)}}
#define INTEGER(x) {DLRAND_PARAM_INT64, 0, {.i64 = (x)}}
// clang-format on

const bench_workload WORKLOADS[] = {
    [BITS32] = {"bits uint32", DLRAND_OP_BITS, DLRAND_UINT32, {{0}}},
    [UNIFORM32] = {"uniform float32", DLRAND_OP_UNIFORM, DLRAND_FLOAT32, {REAL(0), REAL(1)}},
    [NORMAL32] = {"normal float32", DLRAND_OP_NORMAL, DLRAND_FLOAT32, {REAL(0), REAL(1)}},
    [SHIFTED_UNIFORM32] = {"uniform float32 [-3, 7)",
                           DLRAND_OP_UNIFORM,
                           DLRAND_FLOAT32,
                           {REAL(-3), REAL(7)}},
    [UNIFORM64] = {"uniform float64", DLRAND_OP_UNIFORM, DLRAND_FLOAT64, {REAL(0), REAL(1)}},
    [NORMAL64] = {"normal float64", DLRAND_OP_NORMAL, DLRAND_FLOAT64, {REAL(0), REAL(1)}},
    [NORMAL_BFLOAT16] = {"normal bfloat16", DLRAND_OP_NORMAL, DLRAND_BFLOAT16, {REAL(0), REAL(1)}},
    [NARROW_RANDINT] = {"randint int32 1000",
                        DLRAND_OP_RANDINT,
                        DLRAND_INT32,
                        {INTEGER(0), INTEGER(1000)}},
    [WIDE_RANDINT] = {"randint int32 10^9",
                      DLRAND_OP_RANDINT,
                      DLRAND_INT32,
                      {INTEGER(0), INTEGER(1000000000)}},
    [BERNOULLI] = {"bernoulli bool", DLRAND_OP_BERNOULLI, DLRAND_BOOL, {REAL(0.3)}},
    [WORKLOAD_COUNT] = {0},
};

void make_task(dlrand_context *context, const buffer *memory, const bench_workload *workload,
               int64_t elements, bench_task *result) {
  *result = (bench_task){.workload = workload,
                         .context = context,
                         .memory = memory,
                         .elements = elements,
                         .out = buffer_tensor(memory, workload->type, 1, &result->elements),
                         .params = {workload->params[0], workload->params[1]},
                         .options = {.size = sizeof(dlrand_options), .backend = memory->backend}};
}

void exit_on_error(dlrand_status status, const dlrand_error *error) {
  if (status == DLRAND_OK) return;
  (void)fprintf(stderr, "dlrand: %s\n", error->message);
  exit(EXIT_FAILURE);
}

void run_dlrand(const void *argument) {
  static const dlrand_key key = {"philox", 64, 2, {{BENCH_SEED}}};
  static dlrand_error error = DLRAND_ERROR_INIT;
  const bench_task *task = argument;
  const uint32_t op = task->workload->op;
  exit_on_error(dlrand_draw(task->context, op, &key, &task->out, task->params,
                            dlrand_describe_op(op)->param_count, &task->options, &error),
                &error);
  if (task->memory->memory) exit_on_error(buffer_wait(task->memory, &error), &error);
}

double task_bytes(const bench_task *task) {
  return (double)dlrand_element_count(&task->out) * (double)dlrand_element_bytes(&task->out);
}
