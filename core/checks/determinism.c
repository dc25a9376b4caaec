// The determinism check, and the refusal of inexact ops.
#include "checks.h"

enum { STRICT = CHECK_DETERMINISM, LENIENT = CHECK_DETERMINISM | CHECK_WARN_ONLY };

static uint32_t setting_of(const dlrand_context *context) {
  return context ? atomic_load(&context->checks) & LENIENT : 0;
}

dlrand_status dlrand_use_deterministic_algorithms(dlrand_context *context, bool on, bool warn_only,
                                                  dlrand_error *error) {
  if (!context) return DLRAND_INVALID(error, "context is NULL");
  const uint32_t setting = (on ? CHECK_DETERMINISM : 0U) | (warn_only ? CHECK_WARN_ONLY : 0U);
  uint32_t old = atomic_load(&context->checks);
  while (!atomic_compare_exchange_weak(&context->checks, &old, (old & CHECK_KEY_REUSE) | setting)) {
  }
  return DLRAND_OK;
}

bool dlrand_are_deterministic_algorithms_enabled(const dlrand_context *context) {
  return setting_of(context) & CHECK_DETERMINISM;
}

bool dlrand_is_deterministic_algorithms_warn_only_enabled(const dlrand_context *context) {
  return setting_of(context) & CHECK_WARN_ONLY;
}

dlrand_status dlrand_set_deterministic_debug_mode(dlrand_context *context, int mode,
                                                  dlrand_error *error) {
  if (mode < DLRAND_DEBUG_DEFAULT || mode > DLRAND_DEBUG_ERROR)
    return DLRAND_INVALID(error, "mode is %d; it must be 0 (default), 1 (warn) or 2 (error)", mode);
  return dlrand_use_deterministic_algorithms(context, mode != DLRAND_DEBUG_DEFAULT,
                                             mode == DLRAND_DEBUG_WARN, error);
}

int dlrand_get_deterministic_debug_mode(const dlrand_context *context) {
  switch (setting_of(context)) {
    case STRICT: return DLRAND_DEBUG_ERROR;
    case LENIENT: return DLRAND_DEBUG_WARN;
    default: return DLRAND_DEBUG_DEFAULT;
  }
}

static dlrand_status describe_cause(const draw_call *call, const char *cause, dlrand_error *error) {
  if (!call)
    return DLRAND_FAIL(error, DLRAND_NONDETERMINISTIC, "the next key is not reproducible: %s",
                       cause);
  const dlrand_request *request = &call->request;
  return DLRAND_FAIL(error, DLRAND_NONDETERMINISTIC,
                     "%.14s %s to %s, on backend %.64s and device %s, is not reproducible: %s",
                     request->key.generator, dlrand_describe_op(request->op)->name,
                     dlrand_dtype_text(request->out->dtype).text, call->backend->plugin->name,
                     dlrand_device_text(call->backend->info->device).text, cause);
}

dlrand_status dlrand_refuse_nondeterminism(uint32_t checks, const draw_call *call,
                                           const char *cause, dlrand_error *error) {
  return cause && (checks & LENIENT) == STRICT ? describe_cause(call, cause, error) : DLRAND_OK;
}

void dlrand_warn_of_nondeterminism(const dlrand_context *context, uint32_t checks,
                                   const draw_call *call, const char *cause) {
  if (!cause || (checks & LENIENT) != LENIENT || !context->warn) return;
  dlrand_error warning = DLRAND_ERROR_INIT;
  (void)describe_cause(call, cause, &warning);
  context->warn(context->warn_user, warning.message);
}

#define INEXACT "the backend marks it inexact, so other backends give other bits"

const char *dlrand_inexact_cause(const draw_call *call) {
  const bool inexact =
      dlrand_traits_of(call->backend)->has_inexact_ops &&
      call->generator->supports(call->backend->device, call->request.op,
                                call->request.out->dtype) == DLRAND_SUPPORT_INEXACT;
  return inexact ? INEXACT : NULL;
}

dlrand_status dlrand_refuse_inexact(const draw_call *call, dlrand_error *error) {
  if (call->options->check_flags & DLRAND_ALLOW_INEXACT || !dlrand_inexact_cause(call))
    return DLRAND_OK;
  return describe_cause(
      call, INEXACT ". To draw regardless, pass allow_inexact=True (in C, DLRAND_ALLOW_INEXACT)",
      error);
}
