// Temporary scratch, for callers who bring none.
#include "staging.h"

dlrand_status dlrand_generate_with_scratch(const draw_call *call, dlrand_error *error) {
  dlrand_device *device = call->backend->device;
  dlrand_request request = call->request;
  uint64_t bytes = 0;
  DLRAND_TRY(call->generator->prepare(device, &request, &bytes, error));
  if (!bytes) return call->generator->generate(device, &request, error);
  if (!dlrand_runs_on_host(call))
    DLRAND_TRY(dlrand_refuse_capture(
        call, "this call needs scratch, which cannot be allocated now; give options.scratch",
        error));
  const int64_t extent = (int64_t)bytes;
  const DLTensor like = dlrand_host_tensor(NULL, DLRAND_UINT8, 1, &extent);
  temporary scratch;
  DLRAND_TRY(dlrand_make_temporary(call, &like, true, &scratch, error));
  scratch.view.tensor.strides = NULL;
  request.scratch = &scratch.view.tensor;
  const dlrand_status status =
      dlrand_finish_work(call, call->generator->generate(device, &request, error), error);
  dlrand_free_temporary(call, &scratch);
  return status;
}
