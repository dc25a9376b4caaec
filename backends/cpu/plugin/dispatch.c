// Serving a request: as patches of elements, or as batches of samples.
#include "engine/tally.h"
#include "fast_nx_request.h"
#include "small_request.h"
#include "work_queue.h"

#include <dlrand/validate.h>

typedef struct patch_job {
  work_queue queue; // First, so that its pointer converts back.
  const struct plan *plan;
  const struct sampler *sampler;
} patch_job;

static void work_on_patches(work_queue *queue, uint32_t thread) {
  (void)thread;
  const patch_job *job = (const patch_job *)queue;
  for (int64_t first = 0, end = 0; take_work(queue, &first, &end);)
    if (!job->sampler->fill_share || !job->sampler->fill_share(job->plan, first, end))
      fill_patches(job->plan, job->sampler, first, end);
}

typedef struct measuring_job {
  patch_job patches; // First, too.
  joint_tally joint[DLRAND_TENSOR_SLOTS];
} measuring_job;

static void measure_patches(work_queue *queue, uint32_t thread) {
  (void)thread;
  measuring_job *job = (measuring_job *)queue;
  struct tally tallies[DLRAND_TENSOR_SLOTS];
  start_tallies(tallies);
  struct plan own = *job->patches.plan;
  own.tallies = tallies;
  for (int64_t first = 0, end = 0; take_work(queue, &first, &end);)
    fill_patches(&own, job->patches.sampler, first, end);
  join_tallies(tallies, job->joint);
}

DLRAND_NOINLINE static void fill_and_measure(dlrand_device *device, uint32_t threads,
                                             const struct plan *plan, const struct sampler *sampler,
                                             dlrand_measured_range *ranges) {
  measuring_job job = {
      .patches = {
          {.items = plan->patch_count, .grain = 1, .work = measure_patches}, plan, sampler}};
  start_joint_tallies(job.joint);
  run_queue(device, threads, &job.patches.queue);
  report_ranges(plan, job.joint, ranges);
}

// `ranges` is NULL unless they are wanted.
static void serve_elements(dlrand_device *device, const struct generator *generator,
                           const dlrand_request *request, const contiguous_run *run,
                           dlrand_measured_range *ranges) {
  enum {
    LAW_COST = 4
  }; // A block of an op with a law takes at least this many times a basic one's.
  const struct sampler sampler = generator->find_sampler(generator->cipher, request);
  struct plan plan;
  plan_request(request, run, generator->cipher, sampler.lane_shift, &plan);
  plan.schedule = device->schedule;
  plan.prepared = sampler.prepare ? sampler.prepare(request) : (dlrand_block){{0}};
  const int64_t usual =
      dlrand_describe_op(request->op)->family == DLRAND_FAMILY_CUSTOM ? 1 : LAW_COST;
  const int64_t cost = sampler.block_cost ? sampler.block_cost : usual;
  const uint32_t threads = count_threads(device, plan.block_count * cost);
  if (threads < 2 && sampler.fill_share && sampler.fill_share(&plan, 0, plan.patch_count)) return;
  if (ranges && plan.patch_length >= VECTOR_ROW) {
    fill_and_measure(device, threads, &plan, &sampler, ranges);
    return;
  }
  if (threads < 2) {
    fill_patches(&plan, &sampler, 0, plan.patch_count);
    return;
  }
  patch_job job = {
      {.items = plan.patch_count, .grain = 1, .work = work_on_patches}, &plan, &sampler};
  run_queue(device, threads, &job.queue);
}

enum { STACK_TABLE_BYTES = 16384 }; // A larger table is in the scratch.

typedef struct row_job {
  work_queue queue; // First, too.
  row_plan plan;
  const struct cipher *cipher;
  row_sampler sampler;
  char *scratch; // NULL if there is none.
  uint64_t scratch_per_thread;
} row_job;

static void work_on_samples(work_queue *queue, uint32_t thread) {
  const row_job *job = (const row_job *)queue;
  VECTOR_ALIGNED uint64_t small[STACK_TABLE_BYTES / sizeof(uint64_t)];
  row_table table = {.number = -1, .memory = small};
  if (job->scratch) table.memory = job->scratch + thread * job->scratch_per_thread;
  for (int64_t first = 0, end = 0; take_work(queue, &first, &end);)
    fill_samples(&job->plan, job->cipher, &job->sampler, first, end, &table);
}

// Each thread builds the tables that it uses, so only the work on samples can be split further.
static uint32_t count_row_threads(const dlrand_device *device, const row_job *job) {
  const double tables = (double)job->plan.tables,
               samples = tables * (double)job->plan.samples_per_table;
  const uint32_t by_samples =
      count_threads(device, (int64_t)fmin(samples * job->sampler.sample_cost, 0x1p60));
  const uint32_t by_tables =
      count_threads(device, (int64_t)fmin(tables * job->sampler.table_cost, 0x1p60));
  const double splits = job->sampler.shares_only_tables ? tables : samples;
  return (uint32_t)fmax(fmin(by_samples, splits), fmin(by_tables, tables));
}

static dlrand_status serve_rows(dlrand_device *device, const struct generator *generator,
                                const dlrand_request *request, uint64_t *scratch_bytes,
                                dlrand_error *error) {
  row_job job;
  plan_rows(request, &job.plan);
  job.cipher = generator->cipher;
  job.sampler = generator->find_row_sampler(&job.plan);
  const uint32_t threads = count_row_threads(device, &job);
  job.scratch_per_thread = job.sampler.table_bytes + -job.sampler.table_bytes % SCRATCH_ALIGNMENT;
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
  job.queue = (work_queue){.items = job.plan.tables * job.plan.samples_per_table,
                           .grain = job.plan.samples_per_table,
                           .work = work_on_samples};
  run_queue(device, threads, &job.queue);
  return DLRAND_OK;
}

// With replacement, no weights and one population, choice makes each element alone.
static bool needs_batches(const dlrand_request *request) {
  return dlrand_describe_op(request->op)->family == DLRAND_FAMILY_ROW_OP &&
         (describe_row_op(request).algorithm != ROWS_EVEN || dlrand_param_tensor(request, 0));
}

static void serve_from_state(dlrand_device *device, const struct generator *generator,
                             dlrand_request request) {
  generator->load_state(&request);
  if (!dlrand_is_empty(request.out)) serve_elements(device, generator, &request, NULL, NULL);
  generator->store_state(&request);
}

typedef struct part_job {
  work_queue queue; // First, too.
  const struct generator *generator;
  const dlrand_request *request;
} part_job;

static void work_on_parts(work_queue *queue, uint32_t thread) {
  (void)thread;
  const part_job *job = (const part_job *)queue;
  for (int64_t part = 0, end = 0; take_work(queue, &part, &end);)
    for (; part < end; part++) job->generator->fill_part(job->request, part, queue->items);
}

static void serve_parts(dlrand_device *device, const struct generator *generator,
                        const dlrand_request *request) {
  const uint32_t threads = count_threads(device, (int64_t)dlrand_element_count(request->out) / 2);
  part_job job = {{.items = threads, .grain = 1, .work = work_on_parts}, generator, request};
  run_queue(device, threads, &job.queue);
}

dlrand_support supports(const dlrand_device *device, dlrand_generator_id id, uint32_t op,
                        DLDataType dtype) {
  (void)device, (void)id, (void)op, (void)dtype;
  return DLRAND_SUPPORT_EXACT;
}

// Apart from `serve`, so that fast requests do not pay for its frame.
DLRAND_NOINLINE static dlrand_status serve_any(dlrand_device *device, dlrand_generator_id id,
                                               const dlrand_request *request,
                                               uint64_t *scratch_bytes,
                                               dlrand_measured_range *ranges, dlrand_error *error) {
  DLRAND_TRY(validate_request(id, request, (DLDevice){kDLCPU, 0}, error));
  const struct generator *generator = device->isa->generators[id];
  if (generator->generate_serially)
    return scratch_bytes ? DLRAND_OK : generator->generate_serially(request, error);
  if (generator->load_state && request->state) {
    if (!scratch_bytes) serve_from_state(device, generator, *request);
    return DLRAND_OK;
  }
  if (dlrand_is_empty(request->out)) return DLRAND_OK;
  if (needs_batches(request)) return serve_rows(device, generator, request, scratch_bytes, error);
  if (scratch_bytes) return DLRAND_OK;
  if (generator->fill_part)
    serve_parts(device, generator, request);
  else
    serve_elements(device, generator, request, NULL, ranges);
  return DLRAND_OK;
}

DLRAND_NOINLINE static dlrand_status
serve_small_or_any(dlrand_device *device, const dlrand_request *request, dlrand_error *error) {
  small_request small;
  if (!is_small_request(request, &small))
    return serve_any(device, DLRAND_PHILOX, request, NULL, NULL, error);
  if (!is_trivially_valid(request, true)) DLRAND_TRY(dlrand_check_philox_params(request, error));
  const struct generator *philox = device->isa->generators[DLRAND_PHILOX];
  if (!philox->fill_small(request, &small)) serve_elements(device, philox, request, NULL, NULL);
  return DLRAND_OK;
}

DLRAND_NOINLINE static bool serve_fast_nx(const dlrand_device *device,
                                          const dlrand_request *request) {
  contiguous_run run;
  return is_fast_nx_request(request, &run) &&
         device->isa->generators[DLRAND_NX]->fill_short_run(request, &run);
}

dlrand_status serve(dlrand_device *device, dlrand_generator_id id, const dlrand_request *request,
                    uint64_t *scratch_bytes, dlrand_error *error) {
  if (id == DLRAND_NX && !scratch_bytes && serve_fast_nx(device, request)) return DLRAND_OK;
  contiguous_run run;
  if (id != DLRAND_PHILOX || scratch_bytes)
    return serve_any(device, id, request, scratch_bytes, NULL, error);
  if (!is_fast_request(request, &run)) return serve_small_or_any(device, request, error);
  if (!is_trivially_valid(request, false)) DLRAND_TRY(dlrand_check_philox_params(request, error));
  const struct generator *philox = device->isa->generators[DLRAND_PHILOX];
  if (!philox->fill_short_run(request, &run)) serve_elements(device, philox, request, &run, NULL);
  return DLRAND_OK;
}

static dlrand_status generate_and_measure(dlrand_device *device, const dlrand_generator *generator,
                                          const dlrand_request *request,
                                          dlrand_measured_range *ranges, dlrand_error *error) {
  for (dlrand_generator_id id = 0; id < DLRAND_GENERATOR_COUNT; id++)
    if (generator == &VTABLES[id]) return serve_any(device, id, request, NULL, ranges, error);
  // A plugin that wraps this one may pass its extensions on, and still have generators of its own.
  return generator->generate(device, request, error);
}

const dlrand_measuring MEASURING = {generate_and_measure};
