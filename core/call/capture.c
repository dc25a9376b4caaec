// Asking a backend about graph capture.
#include "call.h"

dlrand_status dlrand_refuse_capture(const draw_call *call, const char *reason,
                                    dlrand_error *error) {
  const dlrand_capture *capture = dlrand_traits_of(call->backend)->capture;
  int32_t capturing = 0;
  if (capture)
    DLRAND_TRY(
        capture->is_capturing(call->backend->device, call->request.stream, &capturing, error));
  if (!capturing) return DLRAND_OK;
  return DLRAND_INVALID(error, "the stream is being captured into a graph, and %s", reason);
}
