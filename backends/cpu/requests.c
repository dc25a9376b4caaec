// Serving a request, and sharing its patches among threads.
#include "device.h"

#include <dlrand/philox.h>

enum {
  BLOCKS_PER_THREAD = 65536, // With less to do, waking a thread costs more than it saves.
  TURNS_PER_THREAD = 16,     // Enough that a slow thread does not hold up the rest.
};

typedef struct job {
  plan layout;
  sampler method;
  int64_t patches_per_turn;
  _Atomic int64_t next_patch;
} job;

static void fill_patches(const job *work, int64_t first, int64_t end) {
  for (int64_t number = first; number < end && number < work->layout.patch_count; number++)
    fill_patch(&work->layout, &work->method, plan_patch(&work->layout, number));
}

// It may run on any of the host's threads. fill_patch is in another file, so its arithmetic cannot
// move across the mode changes.
static void take_turns(void *argument) {
  job *work = argument;
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  for (;;) {
    const int64_t first = atomic_fetch_add(&work->next_patch, work->patches_per_turn);
    if (first >= work->layout.patch_count) break;
    fill_patches(work, first, first + work->patches_per_turn);
  }
  dlrand_leave_float_mode(mode);
}

static void host_task(void *argument, uint32_t task) {
  (void)task;
  take_turns(argument);
}

static void fill(dlrand_device *device, const dlrand_request *request) {
  job work;
  work.method = device->path->find_sampler(request->op, dlrand_type_of(request->out->dtype));
  plan_request(request, work.method.lane_shift, &work.layout);
  int64_t threads = work.layout.block_count / BLOCKS_PER_THREAD;
  if (threads > device->workers.max_threads) threads = device->workers.max_threads;
  if (threads < 2) {
    fill_patches(&work, 0, work.layout.patch_count);
    return;
  }
  work.patches_per_turn = work.layout.patch_count / (threads * TURNS_PER_THREAD) + 1;
  atomic_init(&work.next_patch, 0);
  if (device->host.parallel_for)
    device->host.parallel_for(device->host.user, (uint32_t)threads, host_task, &work);
  else
    pool_run(&device->workers, (uint32_t)threads, take_turns, &work);
}

dlrand_support supports(dlrand_device *device, uint32_t op, DLDataType dtype) {
  (void)device;
  return dlrand_op_writes(op, dtype) ? DLRAND_SUPPORT_EXACT : DLRAND_SUPPORT_NO;
}

dlrand_status serve(dlrand_device *device, const dlrand_request *request, bool prepare_only,
                    dlrand_error *error) {
  DLRAND_TRY(dlrand_philox_validate(request, (DLDevice){kDLCPU, 0}, error));
  if (!prepare_only && !dlrand_is_empty(request->out)) fill(device, request);
  return DLRAND_OK;
}
