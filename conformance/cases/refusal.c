// refusal: a bad request gets the documented status and a message, and nothing is written.
#include "catalogue.h"
#include "faults.h"

static bool meets(const suite_op *op, fault_need need) {
  switch (need) {
    case NEEDS_KEY_BATCH: return !op->ignores_key;
    case NEEDS_KEY_OUTPUT: return op->writes_keys;
    case NEEDS_COMPONENTS: return op->writes_components;
    case NEEDS_KEYLESS_OP: return op->ignores_key;
    case NEEDS_NO_FLAGS: return op->flags == 0;
    case NEEDS_PARAMS: return op->param_count > 0;
    case NEEDS_A_FOREIGN_TYPE: return op->types != ALL_TYPES;
    default: return true;
  }
}

// The request is first shown to work without the fault, so that nothing else can be its downfall.
static bool check_fault(pair subject, const fault *chosen, int target, const session *on,
                        failure *why) {
  trial attempt;
  trial_start_at(&attempt, subject, NULL, &(layout){SHAPE(FAULT_ROWS, FAULT_COLUMNS)});
  if (chosen->need == NEEDS_KEY_BATCH)
    trial_add_keys(&attempt, REF_UINT64, &(layout){SHAPE(FAULT_ROWS)});
  if (chosen->need == NEEDS_TENSOR_PARAMS) trial_add_full_params(&attempt);
  call made;
  bool passed = call_begin(&made, on, &attempt, why) && call_expect_fill(&made, why);
  if (passed) {
    made.target = target;
    chosen->apply(&made);
    passed = call_expect_refusal(&made, chosen->status, why);
  }
  call_end(&made);
  trial_free(&attempt);
  return passed;
}

static bool run_fault(const test_case *self, const session *on, failure *why) {
  return check_fault(self->subject, self->data, 0, on, why);
}

static bool run_param_fault(const test_case *self, const session *on, failure *why) {
  const param_fault *chosen = self->data;
  const fault aimed = {chosen->name, chosen->apply, chosen->need, DLRAND_INVALID_ARGUMENT};
  for (int which = 0; which < self->subject.op->param_count; which++)
    if (chosen->suits(self->subject, which) && !check_fault(self->subject, &aimed, which, on, why))
      return failed(why, " with the fault in parameter %d", which);
  return true;
}

static bool suits_a_param(const param_fault *chosen, pair subject) {
  for (int which = 0; which < subject.op->param_count; which++)
    if (chosen->suits(subject, which)) return true;
  return false;
}

static bool run_bad_scalars(const test_case *self, const session *on, failure *why) {
  enum { FULL_OUTPUT, EMPTY_OUTPUT, BESIDE_TENSORS };
  const param_set params = case_params(self);
  const suite_op *op = self->subject.op;
  for (int setting = FULL_OUTPUT; setting <= BESIDE_TENSORS; setting++) {
    trial attempt;
    trial_start_run(&attempt, self->subject, &params, setting == EMPTY_OUTPUT ? 0 : 37);
    for (int which = 0; setting == BESIDE_TENSORS && which < op->param_count; which++)
      if (is_number(op->roles[which]) && !is_refused_for(&params, which))
        trial_add_param(&attempt, which, op->roles[which] == PARAM_REAL ? REF_FLOAT32 : REF_INT64,
                        &(layout){SHAPE(37)});
    if (!check_altered(on, &attempt, NULL, DLRAND_INVALID_ARGUMENT, why)) return false;
  }
  return true;
}

void add_refusal_cases(catalogue *self) {
  for (pair subject = first_pair(); subject.op; subject = next_subject(subject)) {
    if (!is_usual(subject)) continue;
    for (const fault *each = faults; each < faults + fault_count; each++)
      if (meets(subject.op, each->need))
        add_case(self, "refusal", each->name,
                 (test_case){.run = run_fault, .subject = subject, .data = each});
    for (const param_fault *each = param_faults; each < param_faults + param_fault_count; each++)
      if (suits_a_param(each, subject))
        add_case(self, "refusal", each->name,
                 (test_case){.run = run_param_fault, .subject = subject, .data = each});
  }
  add_for_param_sets(self, "refusal", false, run_bad_scalars);
}
