// Backends chosen by name: listing them, and drawing on their devices.
#include "calls.h"
#include "draw.h"

#include <dlrand/memory.h>

#include <signal.h>
#include <stdlib.h>

// A driver may run a compiler on the calling thread, and a dirty scheduler has only 320 KiB.
enum { DRIVER_STACK_BYTES = 8 << 20 };

// Work that may enter a driver. It must not touch the call's terms.
typedef struct job {
  dlrand_status (*work)(struct job *self);
  nif_call *call;
  const char *name;
  draw_request *request;
  uint32_t index;
  dlrand_device_info info;
  dlrand_status status;
} job;

static void *start_job(void *argument) {
  job *self = argument;
  (void)pthread_setspecific(self->call->shared->warning, &self->call->warning);
  self->status = self->work(self);
  return NULL;
}

// The VM ignores SIGCHLD, which makes waiting for a child fail. PoCL then aborts as it links a
// kernel.
static void let_drivers_wait_for_children(void) {
  struct sigaction action;
  if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
    (void)signal(SIGCHLD, SIG_DFL);
}

static dlrand_status run_job(job *self) {
  pthread_attr_t attributes;
  pthread_t thread;
  let_drivers_wait_for_children();
  int failure = pthread_attr_init(&attributes);
  if (!failure) {
    (void)pthread_attr_setstacksize(&attributes, DRIVER_STACK_BYTES);
    failure = pthread_create(&thread, &attributes, start_job, self);
    (void)pthread_attr_destroy(&attributes);
  }
  if (failure)
    return DLRAND_FAIL(&self->call->error, DLRAND_OUT_OF_MEMORY,
                       "cannot start a thread for the backend: %s", strerror(failure));
  (void)pthread_join(thread, NULL);
  return self->status;
}

static dlrand_status find_or_open(library *shared, const char *name, const dlrand_backend **backend,
                                  dlrand_error *error) {
  for (const named_backend *known = shared->backends; known; known = known->next) {
    *backend = known->backend;
    if (strcmp(known->name, name) == 0) return DLRAND_OK;
  }
  DLRAND_TRY(dlrand_open_backend(shared->context, name, NULL, backend, error));
  const size_t name_bytes = strlen(name) + 1;
  named_backend *added = malloc(sizeof *added + name_bytes);
  if (!added) {
    dlrand_close_backend(*backend);
    return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "cannot allocate a record of the backend");
  }
  added->next = shared->backends;
  added->backend = *backend;
  memcpy(added->name, name, name_bytes);
  shared->backends = added;
  return DLRAND_OK;
}

// The device memory of one draw.
typedef struct staging {
  const dlrand_backend *backend;
  const dlrand_memory *memory;
  void *buffers[DLRAND_MAX_PARAMS + 2];
  int count;
} staging;

static dlrand_status move_to_device(staging *stage, shaped_tensor *moved, bool with_data,
                                    dlrand_error *error) {
  dlrand_device *device = stage->backend->device;
  const void *host = moved->tensor.data;
  moved->tensor.device = stage->backend->info->device;
  if (!moved->bytes) return DLRAND_OK;
  DLRAND_TRY(stage->memory->allocate(device, moved->bytes, &moved->tensor.data, error));
  stage->buffers[stage->count++] = moved->tensor.data;
  if (!with_data) return DLRAND_OK;
  return stage->memory->copy_to_device(device, moved->tensor.data, 0, host, moved->bytes, NULL,
                                       error);
}

static dlrand_status submit_staged(nif_call *call, draw_request *request, staging *stage) {
  shaped_tensor *out = &request->out;
  void *host = out->tensor.data;
  DLRAND_TRY(move_to_device(stage, out, false, &call->error));
  DLRAND_TRY(move_to_device(stage, &request->key_batch, true, &call->error));
  for (int i = 0; i < DLRAND_MAX_PARAMS; i++)
    DLRAND_TRY(move_to_device(stage, &request->inputs[i], true, &call->error));
  DLRAND_TRY(submit(call, request));
  if (!out->bytes) return DLRAND_OK;
  return stage->memory->copy_to_host(stage->backend->device, host, out->tensor.data, 0, out->bytes,
                                     NULL, &call->error);
}

static dlrand_status draw_on_backend(job *self) {
  nif_call *call = self->call;
  const dlrand_backend *backend = NULL;
  (void)pthread_mutex_lock(&call->shared->backends_lock);
  dlrand_status status = find_or_open(call->shared, self->name, &backend, &call->error);
  (void)pthread_mutex_unlock(&call->shared->backends_lock);
  DLRAND_TRY(status);
  self->request->options.backend = backend;
  if (backend->info->device.device_type == kDLCPU) return submit(call, self->request);

  staging stage = {.backend = backend};
  stage.memory = backend->plugin->find_extension(DLRAND_MEMORY_EXTENSION, DLRAND_MEMORY_REVISION);
  if (!stage.memory)
    return DLRAND_FAIL(&call->error, DLRAND_BAD_PLUGIN,
                       "the plugin %.64s cannot copy from its device", backend->plugin->name);
  status = submit_staged(call, self->request, &stage);
  // A failure may have left work in the queue.
  if (status != DLRAND_OK) (void)stage.memory->wait(backend->device, NULL, NULL);
  while (stage.count) stage.memory->release(backend->device, stage.buffers[--stage.count]);
  return status;
}

dlrand_status submit_to_backend(nif_call *call, draw_request *request, const char *name) {
  job drawing = {.work = draw_on_backend, .call = call, .name = name, .request = request};
  return run_job(&drawing);
}

static dlrand_status describe_device(job *self) {
  const dlrand_plugin *plugin = NULL;
  dlrand_error *error = &self->call->error;
  DLRAND_TRY(dlrand_load_plugin(self->call->shared->context, self->name, &plugin, error));
  return plugin->describe_device(self->index, &self->info, error);
}

dlrand_status call_device_name(nif_call *call) {
  char plugin[TEXT_CAPACITY];
  job asking = {.work = describe_device, .call = call, .name = plugin};
  asking.info.size = sizeof asking.info;
  DLRAND_TRY(read_text(call, call->args[0], "plugin", plugin));
  DLRAND_TRY(read_count(call, call->args[1], "index", INT32_MAX, &asking.index));
  DLRAND_TRY(run_job(&asking));
  call->result =
      make_bytes(call->env, asking.info.name, strnlen(asking.info.name, sizeof asking.info.name));
  return DLRAND_OK;
}

static void add_plugin(void *user, const char *name, const char *path) {
  (void)path;
  nif_call *call = user;
  call->result = enif_make_list_cell(call->env, make_text(call->env, name), call->result);
}

dlrand_status call_plugins(nif_call *call) {
  call->result = enif_make_list(call->env, 0);
  dlrand_find_plugins(call->shared->context, add_plugin, call);
  return DLRAND_OK;
}
