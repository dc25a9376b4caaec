#include "row_requests.h"
#include "work_queue.h"

#include <dlrand/validate.h>

#include <math.h>

enum { STACK_TABLE_BYTES = 16384 }; // A larger table is in the scratch.

typedef struct row_job {
  turns shared;
  row_plan layout;
  row_sampler *method;
  char *scratch; // NULL if there is none.
  uint64_t scratch_per_thread;
} row_job;

static void work_on_samples(turns *shared, uint32_t thread) {
  const row_job *job = (const row_job *)shared;
  VECTOR_ALIGNED uint64_t small[STACK_TABLE_BYTES / sizeof(uint64_t)];
  row_table table = {.number = -1, .memory = small};
  if (job->scratch) table.memory = job->scratch + thread * job->scratch_per_thread;
  for (int64_t first = 0, end = 0; take_turn(shared, &first, &end);)
    fill_samples(&job->layout, job->method, first, end, &table);
}

// Each thread builds the tables that it uses, so only the work on samples can be split further.
static uint32_t count_row_threads(const dlrand_device *device, const row_plan *layout) {
  const double tables = (double)layout->tables, classes = (double)layout->classes;
  double per_sample = 4 + (double)axes_product(&layout->slab) / 16, per_table = 0;
  if (dlrand_describe_op(layout->request->op)->event_rank) per_sample = 2 * classes + 4;
  if (layout->method == ROWS_CORRELATED) per_sample += classes * classes / 32;
  if (layout->method == ROWS_SEARCHED) per_table = classes / 4;
  const bool sorts = layout->method == ROWS_RANKED ||
                     (layout->method == ROWS_PERMUTED && layout->generator != PHILOX);
  if (sorts) per_table = 4 * classes + (double)table_bytes(layout) / 4;
  if (layout->method == ROWS_SEARCHED && layout->generator == THREEFRY) per_sample += classes;
  const double samples = tables * (double)layout->samples_per_table;
  const uint32_t by_samples = count_threads(device, (int64_t)fmin(samples * per_sample, 0x1p60));
  const uint32_t by_tables = count_threads(device, (int64_t)fmin(tables * per_table, 0x1p60));
  const double splits = sorts ? tables : samples;
  return (uint32_t)fmax(fmin(by_samples, splits), fmin(by_tables, tables));
}

dlrand_status serve_rows(dlrand_device *device, const dlrand_request *request,
                         uint64_t *scratch_bytes, dlrand_error *error) {
  row_job job;
  plan_rows(request, &job.layout);
  const uint32_t threads = count_row_threads(device, &job.layout);
  job.scratch_per_thread =
      (table_bytes(&job.layout) + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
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
  job.method =
      device->path->find_row_sampler(job.layout.generator, job.layout.method, job.layout.wide);
  job.shared.items = job.layout.tables * job.layout.samples_per_table;
  job.shared.grain = job.layout.samples_per_table;
  job.shared.work = work_on_samples;
  share_turns(device, threads, &job.shared);
  return DLRAND_OK;
}
