// Serving a request: as patches of elements, or as batches of samples.
#include "fast_request.h"
#include "generators/mt19937/mt19937.h"
#include "row_requests.h"
#include "work_queue.h"

#include <dlrand/validate.h>

typedef struct patch_job {
  work_queue queue; // First, so that its pointer converts back.
  struct plan plan;
  struct sampler sampler;
} patch_job;

static void fill_patches(const patch_job *job, int64_t first, int64_t end) {
  for (int64_t number = first; number < end; number++)
    fill_patch(&job->plan, &job->sampler, plan_patch(&job->plan, number));
}

static void work_on_patches(work_queue *queue, uint32_t thread) {
  (void)thread;
  for (int64_t first = 0, end = 0; take_work(queue, &first, &end);)
    fill_patches((const patch_job *)queue, first, end);
}

static void serve_elements(dlrand_device *device, const dlrand_request *request,
                           const contiguous_run *run) {
  enum {
    REJECTION_COST = 4
  }; // Such an op's block takes at least this many times a plain one's time.
  patch_job job;
  job.sampler = device->isa->find_sampler(generator_of(request), request->op,
                                          dlrand_type_of(request->out->dtype));
  plan_request(request, run, job.sampler.lane_shift, &job.plan);
  const int64_t weight =
      dlrand_describe_op(request->op)->family == DLRAND_FAMILY_CUSTOM ? 1 : REJECTION_COST;
  const uint32_t threads = count_threads(device, job.plan.block_count * weight);
  if (threads < 2) {
    if (!job.sampler.fill_request || !job.sampler.fill_request(&job.plan))
      fill_patches(&job, 0, job.plan.patch_count);
    return;
  }
  job.queue.items = job.plan.patch_count;
  job.queue.grain = 1;
  job.queue.work = work_on_patches;
  run_queue(device, threads, &job.queue);
}

// With replacement and no weights, the choice of threefry and nx is their randint. That of
// philox is as simple, unless the population varies.
static bool is_over_rows(generator_id id, const dlrand_request *request) {
  return dlrand_describe_op(request->op)->family == DLRAND_FAMILY_ROW_OP &&
         (find_row_algorithm(request) != ROWS_EVEN ||
          (id == PHILOX && dlrand_param_tensor(request, 0)));
}

static void serve_xla_state(dlrand_device *device, dlrand_request request) {
  char *state = dlrand_first_element(request.state);
  uint64_t *words = request.key.words.u64;
  memcpy(words, state, (size_t)request.state->shape[0]);
  if (!dlrand_is_empty(request.out)) serve_elements(device, &request, NULL);
  const uint64_t lanes = request.out->dtype.bits == 64 ? 2 : 4,
                 seed = request.param_count ? request.params[0].value.u64 : 0;
  words[1] += (dlrand_run_length(&request) + lanes - 1) / lanes;
  if (request.op == DLRAND_OP_KEY) words[0] = words[1] = seed << 32 | seed >> 32;
  memcpy(state, words, (size_t)request.state->shape[0]);
}

dlrand_support supports(const dlrand_device *device, generator_id id, uint32_t op,
                        DLDataType dtype) {
  (void)device, (void)id, (void)op, (void)dtype;
  return DLRAND_SUPPORT_EXACT;
}

// Apart from `serve`, so that plain requests do not pay for its frame.
DLRAND_NOINLINE static dlrand_status serve_any(dlrand_device *device, generator_id id,
                                               const dlrand_request *request,
                                               uint64_t *scratch_bytes, dlrand_error *error) {
  DLRAND_TRY(validate_request(id, request, (DLDevice){kDLCPU, 0}, error));
  if (id == XLA && request->state) {
    if (!scratch_bytes) serve_xla_state(device, *request);
    return DLRAND_OK;
  }
  if (id == MT19937)
    return scratch_bytes ? DLRAND_OK
                         : serve_mt19937(request, strcmp(device->isa->name, "scalar") != 0, error);
  if (dlrand_is_empty(request->out)) return DLRAND_OK;
  if (is_over_rows(id, request)) return serve_rows(device, request, scratch_bytes, error);
  if (!scratch_bytes) serve_elements(device, request, NULL);
  return DLRAND_OK;
}

dlrand_status serve(dlrand_device *device, generator_id id, const dlrand_request *request,
                    uint64_t *scratch_bytes, dlrand_error *error) {
  contiguous_run run;
  if (id != PHILOX || scratch_bytes || !is_fast_request(request, &run))
    return serve_any(device, id, request, scratch_bytes, error);
  if (!is_trivially_valid(request)) DLRAND_TRY(dlrand_check_philox_params(request, error));
  if (!device->isa->fill_short_run(request, &run)) serve_elements(device, request, &run);
  return DLRAND_OK;
}
