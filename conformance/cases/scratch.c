// scratch: any scratch that is long enough will do, and no other. Only the plugin knows which
// requests need some, so each case makes several that are likely to.
#include "faults.h"
#include "shared.h"

enum { PLAIN_WORKLOADS = 2 };

static const row_shape row_workloads[] = {{67, 3, 67}, {4099, 2, 3}};

static size_t workload_count(pair subject) {
  return PLAIN_WORKLOADS + (takes_rows(subject) ? LENGTH(row_workloads) : 0);
}

static trial start_workload(pair subject, size_t which) {
  if (which < PLAIN_WORKLOADS) {
    trial attempt = trial_run(subject, NULL, 131);
    if (which == 1) trial_add_full_params(&attempt);
    return attempt;
  }
  row_shape shape = row_workloads[which - PLAIN_WORKLOADS];
  if (subject.op->writes_components) shape.length = shape.length / 32 + 3;
  return start_rows(subject, usual_params(subject), shape, which);
}

static bool run_contents(const test_case *self, const session *on, failure *why) {
  static const scratch_plan plans[] = {
      {.skew = 0, .first_byte = 0},
      {.skew = 63, .first_byte = 0xff},
      {.skew = 4, .first_byte = 0x7f},
      {.skew = 7, .spare = 4099, .first_byte = 1, .step = 29},
  };
  bool passed = true;
  for (size_t workload = 0; passed && workload < workload_count(self->subject); workload++) {
    trial attempt = start_workload(self->subject, workload);
    call made;
    passed = call_begin(&made, on, &attempt, why);
    for (size_t i = 0; passed && i < LENGTH(plans); i++) {
      made.lending = plans[i];
      passed = call_expect_fill(&made, why);
    }
    call_end(&made);
    trial_free(&attempt);
  }
  return passed;
}

static void missing(call *c) {
  c->request.scratch = NULL;
}

static void too_short(call *c) {
  c->scratch_shape[0]--;
}

static void null_data(call *c) {
  c->scratch_tensor.data = NULL;
  c->scratch_tensor.byte_offset = 0;
}

static void other_dtype(call *c) {
  c->scratch_tensor.dtype = type_dtype(REF_INT8);
}

static void rank_2(call *c) {
  c->scratch_tensor.ndim = 2;
  c->scratch_shape[1] = 1;
}

// It has a second byte, since one alone would be dense.
static void not_dense(call *c) {
  c->scratch_shape[0] += c->scratch_shape[0] == 1;
  c->scratch_tensor.strides = &c->scratch_shape[1];
  c->scratch_shape[1] = 0;
}

static void elsewhere(call *c) {
  move_away(&c->scratch_tensor);
}

static void lay_over(call *c, const DLTensor *tensor) {
  c->scratch_tensor.data = tensor->data;
  c->scratch_tensor.byte_offset = tensor->byte_offset;
}

static void over_the_output(call *c) {
  lay_over(c, c->request.out);
}

static void over_an_input(call *c) {
  over_the_output(c);
  for (uint32_t which = 0; which < c->request.param_count; which++)
    if (c->params[which].kind == DLRAND_PARAM_TENSOR) lay_over(c, c->params[which].value.tensor);
}

typedef struct spoiling {
  const char *name;
  alteration *apply;
} spoiling;

static const spoiling spoilings[] = {
    {"missing", missing},
    {"too-short", too_short},
    {"null-data", null_data},
    {"other-dtype", other_dtype},
    {"rank-2", rank_2},
    {"not-dense", not_dense},
    {"elsewhere", elsewhere},
    {"over-the-output", over_the_output},
    {"over-an-input", over_an_input},
};

static bool run_spoilt(const test_case *self, const session *on, failure *why) {
  const spoiling *chosen = self->data;
  bool passed = true;
  for (size_t workload = 0; passed && workload < workload_count(self->subject); workload++) {
    trial attempt = start_workload(self->subject, workload);
    call made;
    passed = call_begin(&made, on, &attempt, why) &&
             call_expect_scratch_check(&made, chosen->apply, why);
    call_end(&made);
    trial_free(&attempt);
  }
  return passed;
}

void add_scratch_cases(catalogue *self) {
  ADD_FOR_PAIRS(self, "contents", is_main(subject), .run = run_contents);
  for (const spoiling *each = spoilings; each < spoilings + LENGTH(spoilings); each++)
    ADD_FOR_PAIRS(self, each->name, is_usual(subject), .run = run_spoilt, .data = each);
}
