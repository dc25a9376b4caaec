// refusal: a bad request gets the documented status and a message, and nothing is written.
#include "catalogue.h"
#include "faults.h"

static bool meets(const suite_op *op, fault_need need) {
  switch (need) {
    case NEEDS_KEY_BATCH: return !op->ignores_key;
    case NEEDS_KEY_OUTPUT: return op->writes_keys;
    case NEEDS_KEYLESS_OP: return op->ignores_key;
    case NEEDS_NO_PARAMS: return op->param_count == 0;
    case NEEDS_PARAMS: return op->param_count > 0;
    case NEEDS_INTEGER_PARAMS: return op->tensor_types == INTEGER_TYPES;
    case NEEDS_TENSOR_PARAMS: return op->tensor_types != 0;
    case NEEDS_A_FOREIGN_TYPE: return op->types != ALL_TYPES;
    default: return true;
  }
}

// The request is first shown to work without the fault, so that nothing else can be its downfall.
static bool run_fault(const test_case *self, const session *on, failure *why) {
  const fault *chosen = self->data;
  trial attempt;
  trial_start(&attempt, self->subject);
  trial_set_output(&attempt, &(layout){SHAPE(FAULT_ROWS, FAULT_COLUMNS)});
  if (chosen->need == NEEDS_KEY_BATCH)
    trial_add_keys(&attempt, REF_UINT64, &(layout){SHAPE(FAULT_ROWS)});
  if (chosen->need == NEEDS_TENSOR_PARAMS) trial_add_full_params(&attempt);
  call made;
  bool passed = call_begin(&made, on, &attempt, why) && call_expect_fill(&made, why);
  if (passed) {
    chosen->apply(&made);
    passed = call_expect_refusal(&made, chosen->status, why);
  }
  call_end(&made);
  trial_free(&attempt);
  return passed;
}

static bool run_bad_scalars(const test_case *self, const session *on, failure *why) {
  enum { FULL_OUTPUT, EMPTY_OUTPUT, BESIDE_A_TENSOR };
  const param_set params = case_params(self);
  const suite_op *op = self->subject.op;
  const bool bad_alone = op->param_count == 2 && params.fate != REFUSED_TOGETHER;
  for (int setting = FULL_OUTPUT; setting <= (bad_alone ? BESIDE_A_TENSOR : EMPTY_OUTPUT);
       setting++) {
    trial attempt;
    trial_start_run(&attempt, self->subject, &params, setting == EMPTY_OUTPUT ? 0 : 37);
    if (setting == BESIDE_A_TENSOR)
      trial_add_param(&attempt, params.fate == REFUSED_FOR_FIRST ? 1 : 0,
                      op->tensor_types == FLOAT_TYPES ? REF_FLOAT32 : REF_INT64,
                      &(layout){SHAPE(37)});
    if (!check_altered(on, &attempt, NULL, DLRAND_INVALID_ARGUMENT, why)) return false;
  }
  return true;
}

void add_refusal_cases(catalogue *self) {
  for (pair subject = first_pair(); subject.op; subject = next_pair(subject))
    for (const fault *each = faults; is_usual(subject) && each < faults + fault_count; each++)
      if (meets(subject.op, each->need))
        add_case(self, "refusal", each->name,
                 (test_case){.run = run_fault, .subject = subject, .data = each});
  add_for_param_sets(self, "refusal", false, run_bad_scalars);
}
