// Temporary scratch, for callers who bring none.
#include "call.h"

#include <dlrand/memory.h>

static dlrand_status generate_on_host(const dlrand_host *host, const dlrand_backend *backend,
                                      const dlrand_generator *generator,
                                      const dlrand_request *request, DLTensor *scratch,
                                      dlrand_error *error) {
  DLRAND_TRY(dlrand_host_allocate(host, (size_t)scratch->shape[0], &scratch->data, error));
  const dlrand_status status = generator->generate(backend->device, request, error);
  dlrand_host_release(host, scratch->data);
  return status;
}

static dlrand_status generate_on_device(const dlrand_backend *backend,
                                        const dlrand_generator *generator,
                                        const dlrand_request *request, DLTensor *scratch,
                                        dlrand_error *error) {
  const dlrand_memory *memory =
      backend->plugin->find_extension(DLRAND_MEMORY_EXTENSION, DLRAND_MEMORY_REVISION);
  if (!memory)
    return DLRAND_FAIL(
        error, DLRAND_BAD_PLUGIN,
        "the plugin %.64s needs scratch, but cannot allocate it; give options.scratch",
        backend->plugin->name);
  DLRAND_TRY(memory->allocate(backend->device, (uint64_t)scratch->shape[0], &scratch->data, error));
  const dlrand_status status = generator->generate(backend->device, request, error);
  // Even a failure may have left work in the queue.
  const dlrand_status waited =
      memory->wait(backend->device, request->stream, status == DLRAND_OK ? error : NULL);
  memory->release(backend->device, scratch->data);
  return status == DLRAND_OK ? waited : status;
}

dlrand_status dlrand_generate_with_scratch(const draw_call *call, dlrand_error *error) {
  const dlrand_backend *backend = call->backend;
  const dlrand_generator *generator = call->generator;
  dlrand_request request = call->request;
  uint64_t bytes = 0;
  DLRAND_TRY(generator->prepare(backend->device, &request, &bytes, error));
  if (!bytes) return generator->generate(backend->device, &request, error);
  const int64_t extent = (int64_t)bytes;
  DLTensor scratch = dlrand_host_tensor(NULL, DLRAND_UINT8, 1, &extent);
  scratch.device = backend->info->device;
  request.scratch = &scratch;
  if (scratch.device.device_type == kDLCPU)
    return generate_on_host(&call->context->host, backend, generator, &request, &scratch, error);
  DLRAND_TRY(dlrand_refuse_capture(
      call, "this call needs scratch, which cannot be allocated now; give options.scratch", error));
  return generate_on_device(backend, generator, &request, &scratch, error);
}
