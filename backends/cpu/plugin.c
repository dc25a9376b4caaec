// The plugin's table, and sharing a request's patches among threads.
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

// fill_patch is in another file, so its arithmetic cannot move across the mode changes.
static void fill_patches(const job *work, int64_t first, int64_t end) {
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  for (int64_t number = first; number < end && number < work->layout.patch_count; number++)
    fill_patch(&work->layout, &work->method, plan_patch(&work->layout, number));
  dlrand_leave_float_mode(mode);
}

static void take_turns(void *argument) {
  job *work = argument;
  for (;;) {
    const int64_t first = atomic_fetch_add(&work->next_patch, work->patches_per_turn);
    if (first >= work->layout.patch_count) return;
    fill_patches(work, first, first + work->patches_per_turn);
  }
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

static dlrand_support supports(dlrand_device *device, uint32_t op, DLDataType dtype) {
  (void)device;
  return dlrand_op_writes(op, dtype) ? DLRAND_SUPPORT_EXACT : DLRAND_SUPPORT_NO;
}

static dlrand_status validate(const dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  if (!device) return DLRAND_INVALID(error, "device is NULL");
  return dlrand_philox_validate(request, (DLDevice){kDLCPU, 0}, error);
}

static dlrand_status prepare(dlrand_device *device, const dlrand_request *request,
                             uint64_t *scratch_bytes, dlrand_error *error) {
  DLRAND_TRY(validate(device, request, error));
  if (!scratch_bytes)
    return DLRAND_INVALID(error, "scratch_bytes is NULL; it is where the result goes");
  *scratch_bytes = 0;
  return DLRAND_OK;
}

static dlrand_status generate(dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  DLRAND_TRY(validate(device, request, error));
  if (!dlrand_is_empty(request->out)) fill(device, request);
  return DLRAND_OK;
}

static const void *find_extension(const char *name, uint32_t revision) {
  (void)name;
  (void)revision;
  return NULL;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  static const dlrand_generator philox = {.size = sizeof philox,
                                          .zero_key = DLRAND_PHILOX_ZERO_KEY,
                                          .supports = supports,
                                          .prepare = prepare,
                                          .generate = generate};
  static const dlrand_generator *const generators[] = {&philox, NULL};
  static const dlrand_plugin plugin = {.size = sizeof plugin,
                                       .revision = DLRAND_ABI_REVISION,
                                       .name = "cpu",
                                       .version = DLRAND_VERSION,
                                       .generators = generators,
                                       .describe_device = describe_device,
                                       .open = open_device,
                                       .close = close_device,
                                       .find_extension = find_extension};
  return &plugin;
}
