#include "row_requests.h"
#include "work_queue.h"

#include <dlrand/validate.h>

#include <math.h>

enum { STACK_TABLE_BYTES = 16384 }; // A larger table is in the scratch.

typedef struct row_job {
  work_queue queue;
  row_plan plan;
  row_sampler *sampler;
  char *scratch; // NULL if there is none.
  uint64_t scratch_per_thread;
} row_job;

static void work_on_samples(work_queue *queue, uint32_t thread) {
  const row_job *job = (const row_job *)queue;
  VECTOR_ALIGNED uint64_t small[STACK_TABLE_BYTES / sizeof(uint64_t)];
  row_table table = {.number = -1, .memory = small};
  if (job->scratch) table.memory = job->scratch + thread * job->scratch_per_thread;
  for (int64_t first = 0, end = 0; take_work(queue, &first, &end);)
    fill_samples(&job->plan, job->sampler, first, end, &table);
}

// Each thread builds the tables that it uses, so only the work on samples can be split further.
static uint32_t count_row_threads(const dlrand_device *device, const row_plan *plan) {
  const double tables = (double)plan->tables, classes = (double)plan->classes;
  double per_sample = 4 + (double)axes_product(&plan->copy_axes) / 16, per_table = 0;
  if (dlrand_describe_op(plan->request->op)->event_rank) per_sample = 2 * classes + 4;
  if (plan->algorithm == ROWS_CORRELATED) per_sample += classes * classes / 32;
  if (plan->algorithm == ROWS_SEARCHED) per_table = classes / 4;
  const bool sorts = plan->algorithm == ROWS_RANKED ||
                     (plan->algorithm == ROWS_PERMUTED && plan->generator != PHILOX);
  if (sorts) per_table = 4 * classes + (double)table_bytes(plan) / 4;
  if (plan->algorithm == ROWS_SEARCHED && plan->generator == THREEFRY) per_sample += classes;
  const double samples = tables * (double)plan->samples_per_table;
  const uint32_t by_samples = count_threads(device, (int64_t)fmin(samples * per_sample, 0x1p60));
  const uint32_t by_tables = count_threads(device, (int64_t)fmin(tables * per_table, 0x1p60));
  const double splits = sorts ? tables : samples;
  return (uint32_t)fmax(fmin(by_samples, splits), fmin(by_tables, tables));
}

dlrand_status serve_rows(dlrand_device *device, const dlrand_request *request,
                         uint64_t *scratch_bytes, dlrand_error *error) {
  row_job job;
  plan_rows(request, &job.plan);
  const uint32_t threads = count_row_threads(device, &job.plan);
  job.scratch_per_thread =
      (table_bytes(&job.plan) + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
  const uint64_t needed = job.scratch_per_thread > STACK_TABLE_BYTES
                              ? threads * job.scratch_per_thread + SCRATCH_ALIGNMENT
                              : 0;
  if (scratch_bytes) {
    *scratch_bytes = needed;
    return DLRAND_OK;
  }
  job.scratch = NULL;
  if (needed) {
    DLRAND_TRY(dlrand_check_scratch(request, needed, (DLDevice){kDLCPU, 0}, error));
    job.scratch = dlrand_first_element(request->scratch);
    job.scratch += -(uintptr_t)job.scratch % SCRATCH_ALIGNMENT;
  }
  job.sampler =
      device->isa->find_row_sampler(job.plan.generator, job.plan.algorithm, job.plan.wide);
  job.queue.items = job.plan.tables * job.plan.samples_per_table;
  job.queue.grain = job.plan.samples_per_table;
  job.queue.work = work_on_samples;
  run_queue(device, threads, &job.queue);
  return DLRAND_OK;
}
