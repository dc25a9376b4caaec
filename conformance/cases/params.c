// params: parameters that are tensors.
#include "params.h"

// Room for every set as it is, and then for sets paired off with others.
enum { EDGE_LENGTH = 83 };

static void store_edges(trial *attempt, int which, const param_list *list) {
  const size_t count = (size_t)ref_element_count(&attempt->model.tensors[which]);
  for (size_t number = 0; number < count; number++) {
    const size_t shift = (size_t)which * (number / list->count);
    trial_store_param(attempt, which, (int64_t)number,
                      &list->sets[(number + shift) % list->count].values[which].value);
  }
}

// The parameters take the two types in turn.
static bool check_edges(pair subject, const param_list *list, const ref_type types[2],
                        float_mode mode, const session *on, failure *why) {
  for (int flagged = 0; flagged <= (subject.op->flags != 0); flagged++) {
    param_set params = list->sets[0];
    params.flags = flagged ? subject.op->flags : 0;
    trial attempt;
    trial_start_run(&attempt, subject, &params, EDGE_LENGTH);
    attempt.mode = mode;
    for (int which = 0; which < subject.op->param_count; which++) {
      trial_add_param(&attempt, which, types[which % 2], &(layout){SHAPE(EDGE_LENGTH)});
      store_edges(&attempt, which, list);
    }
    if (!check_fill(on, &attempt, why)) return false;
  }
  return true;
}

bool check_tensor_dtypes(pair subject, float_mode mode, const session *on, failure *why) {
  const param_list list = pair_params(subject);
  const uint32_t allowed = subject.op->tensor_types;
  for (ref_type first = 0; first < REF_TYPE_COUNT; first++)
    for (ref_type second = 0; second < REF_TYPE_COUNT; second++) {
      if (!type_in(first, allowed) || !type_in(second, allowed)) continue;
      if (subject.op->param_count == 1 && second != first) continue;
      if (!check_edges(subject, &list, (ref_type[]){first, second}, mode, on, why)) return false;
    }
  return true;
}

static bool run_dtypes(const test_case *self, const session *on, failure *why) {
  return check_tensor_dtypes(self->subject, MODE_DEFAULT, on, why);
}

static ref_type widest_tensor_type(pair subject) {
  if (subject.op->tensor_types == FLOAT_TYPES) return REF_FLOAT64;
  return subject.type == REF_UINT64 ? REF_UINT64 : REF_INT64;
}

// Each good scalar, beside a tensor that makes some elements bad.
static bool run_beside_scalars(const test_case *self, const session *on, failure *why) {
  const param_list list = pair_params(self->subject);
  for (size_t set = 0; set < list.count; set++)
    for (int which = 0; which < self->subject.op->param_count && list.sets[set].fate == ACCEPTED;
         which++) {
      trial attempt;
      trial_start_run(&attempt, self->subject, &list.sets[set], (int64_t)list.count);
      trial_add_param(&attempt, which, widest_tensor_type(self->subject),
                      &(layout){SHAPE((int64_t)list.count)});
      store_edges(&attempt, which, &list);
      if (!check_fill(on, &attempt, why)) return false;
    }
  return true;
}

// A tensor of one element is no scalar: if it is bad it gives markers, and is not refused.
static bool run_single_elements(const test_case *self, const session *on, failure *why) {
  const param_list list = pair_params(self->subject);
  for (size_t set = 0; set < list.count; set++) {
    trial attempt;
    trial_start_run(&attempt, self->subject, &list.sets[set], 37);
    for (int which = 0; which < self->subject.op->param_count; which++) {
      trial_add_param(&attempt, which, widest_tensor_type(self->subject), &(layout){.rank = 0});
      trial_store_param(&attempt, which, 0, &list.sets[set].values[which].value);
    }
    if (!check_fill(on, &attempt, why)) return false;
  }
  return true;
}

// Layouts of the first parameter, and of the second, for an output of shape (3, 5, 19).
typedef struct arrangement {
  const char *name;
  layout params[REF_MAX_PARAMS];
  bool with_keys, cpu_only;
} arrangement;

// clang-format off
static const arrangement arrangements[] = {
  {"last-axis", .params = {{SHAPE(19)}, {SHAPE(5, 19)}}},
  {"per-row", .params = {{SHAPE(5, 1)}, {SHAPE(3, 5, 1)}}},
  {"crossed", .params = {{SHAPE(3, 1, 19)}, {SHAPE(1, 5, 1), STRIDES(77, 1, -77)}}},
  {"rank-0-and-full", .params = {{.rank = 0}, {SHAPE(3, 5, 19)}}},
  {"stride-0", .params = {{SHAPE(3, 5, 19), STRIDES(1, 3, 0)}, {SHAPE(5, 19), STRIDES(0, 1)}}},
  {"overlapping", .params = {{SHAPE(5, 19), STRIDES(1, 1)}, {SHAPE(5, 19), STRIDES(2, -1)}}},
  {"strided", .params = {{SHAPE(3, 5, 19), STRIDES(1, -3, 16), .byte_offset = 40},
                         {SHAPE(19), STRIDES(-2), .byte_offset = 8}}},
  {"per-key", .params = {{SHAPE(3, 1, 1)}, {SHAPE(3, 1, 19)}}, .with_keys = true},
  {"misaligned", .params = {{SHAPE(3, 5, 19), .byte_offset = 1}, {SHAPE(19), .byte_offset = 3}},
   .cpu_only = true},
};
// clang-format on

static bool run_arrangement(const test_case *self, const session *on, failure *why) {
  const arrangement *chosen = self->data;
  const suite_op *op = self->subject.op;
  for (ref_type type = 0; type < REF_TYPE_COUNT; type++) {
    if (!type_in(type, op->tensor_types)) continue;
    trial attempt;
    trial_start(&attempt, self->subject);
    trial_set_output(&attempt, &(layout){SHAPE(3, 5, 19)});
    if (chosen->with_keys && !op->ignores_key)
      trial_add_keys(&attempt, REF_UINT64, &(layout){SHAPE(3)});
    for (int which = 0; which < op->param_count; which++)
      trial_add_param(&attempt, which, type, &chosen->params[which]);
    if (!check_fill(on, &attempt, why)) return false;
  }
  return true;
}

static bool run_in_place(const test_case *self, const session *on, failure *why) {
  static const layout places[] = {{SHAPE(587)}, {SHAPE(9, 21), STRIDES(-1, 11)}};
  for (int which = 0; which < self->subject.op->param_count; which++)
    for (size_t i = 0; i < LENGTH(places); i++) {
      trial attempt;
      trial_start(&attempt, self->subject);
      trial_set_output(&attempt, &places[i]);
      trial_share_output(&attempt, SLOT_PARAM + which);
      if (!check_fill(on, &attempt, why)) return false;
    }
  return true;
}

static bool has_two_tensors(pair subject) {
  return takes_tensors(subject) && subject.op->param_count > 1;
}
static bool can_overwrite_a_param(pair subject) {
  return !subject.op->writes_keys && type_in(subject.type, subject.op->tensor_types);
}

void add_param_cases(catalogue *self) {
  add_for_pairs(self, "params", "dtypes-and-markers", takes_tensors,
                (test_case){.run = run_dtypes});
  add_for_pairs(self, "params", "beside-scalars", has_two_tensors,
                (test_case){.run = run_beside_scalars});
  add_for_pairs(self, "params", "single-elements", takes_tensors,
                (test_case){.run = run_single_elements});
  for (const arrangement *each = arrangements; each < arrangements + LENGTH(arrangements); each++)
    add_for_pairs(self, "params", each->name, takes_tensors,
                  (test_case){.run = run_arrangement, .data = each, .cpu_only = each->cpu_only});
  add_for_pairs(self, "params", "in-place", can_overwrite_a_param,
                (test_case){.run = run_in_place});
}
