// support: what `supports` says is what `prepare` and `generate` do.
#include "catalogue.h"

static bool run_claim(const test_case *self, const session *on, failure *why) {
  const dlrand_support claim = session_support(on, self->subject);
  if (claim < DLRAND_SUPPORT_NO || claim > DLRAND_SUPPORT_INEXACT)
    return failed(why, "supports gave %d, which is no DLRAND_SUPPORT_ constant", claim);
  trial attempt;
  trial_start_run(&attempt, self->subject, NULL, claim == DLRAND_SUPPORT_INEXACT ? 0 : 37);
  // An inexact op has no values to compare, but it must accept a request, and an empty one will do.
  return check_altered(on, &attempt, NULL,
                       claim == DLRAND_SUPPORT_NO ? DLRAND_UNSUPPORTED : DLRAND_OK, why);
}

static bool check_denied(const session *on, uint32_t op, DLDataType dtype, failure *why) {
  const dlrand_support claim = on->generator->supports(on->backend->device, op, dtype);
  return claim == DLRAND_SUPPORT_NO ||
         failed(why, "supports gave %d for op %" PRIu32 " and dtype %s, which cannot exist", claim,
                op, dlrand_dtype_text(dtype).text);
}

static bool run_unknown_ops(const test_case *self, const session *on, failure *why) {
  (void)self;
  static const uint32_t never_assigned[] = {0, 65536, 65536 + DLRAND_OP_BITS, UINT32_MAX};
  for (size_t i = 0; i < LENGTH(never_assigned); i++)
    for (ref_type type = 0; type < REF_TYPE_COUNT; type++)
      if (!check_denied(on, never_assigned[i], type_dtype(type), why)) return false;
  return true;
}

static bool run_unknown_dtypes(const test_case *self, const session *on, failure *why) {
  (void)self;
  for (pair subject = first_pair(); subject.op; subject = next_pair(subject)) {
    const DLDataType known = type_dtype(subject.type);
    if (!check_denied(on, subject.op->code, (DLDataType){known.code, 0, 1}, why) ||
        !check_denied(on, subject.op->code, (DLDataType){known.code, known.bits, 0}, why))
      return false;
  }
  return true;
}

void add_support_cases(catalogue *self) {
  add_for_pairs(self, "support", "claim", NULL, (test_case){.run = run_claim, .any_support = true});
  add_case(self, "support", "unknown-ops", (test_case){.run = run_unknown_ops});
  add_case(self, "support", "unknown-dtypes", (test_case){.run = run_unknown_dtypes});
}
