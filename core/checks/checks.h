// The checks of a call as a whole. Those of its parameters are in parameters.h.
#pragma once

#include "call/call.h"

// Refuses a call that would repeat a stream, or take the wrong part of one.
dlrand_status dlrand_check_streams(const draw_call *call, dlrand_error *error);

// Refuses an op and dtype that the backend marks inexact, unless the call allows that.
dlrand_status dlrand_refuse_inexact(const draw_call *call, dlrand_error *error);

// Why the call is not reproducible, if the backend marks it inexact; otherwise NULL.
const char *dlrand_inexact_cause(const draw_call *call);

// Refuses a key that the context's ledger has seen in such a use, and otherwise generates.
dlrand_status dlrand_generate_once(const draw_call *call, dlrand_error *error);

// A cause says why values could differ between runs or machines, or is NULL. Under the
// determinism check the first function refuses it; with warn_only the second reports it instead.
// `call` is NULL for dlrand_rng_next_key.
dlrand_status dlrand_refuse_nondeterminism(uint32_t checks, const draw_call *call,
                                           const char *cause, dlrand_error *error);
void dlrand_warn_of_nondeterminism(const dlrand_context *context, uint32_t checks,
                                   const draw_call *call, const char *cause);
