#include "catalogue.h"

#include <stdlib.h>
#include <string.h>

// Plainer groups come first, so that a report's first failure is the easiest to follow.
static case_group *const groups[] = {
    add_support_cases, add_known_cases,   add_op_cases,     add_layout_cases,     add_batch_cases,
    add_param_cases,   add_row_cases,     add_limit_cases,  add_axis_cases,       add_shard_cases,
    add_carry_cases,   add_forced_cases,  add_step_cases,   add_acceptance_cases, add_large_cases,
    add_scratch_cases, add_refusal_cases, add_growth_cases, add_concurrent_cases, add_host_cases,
    add_device_cases,  add_mode_cases,
};

static bool is_selected(const char *name, const char *only) {
  const size_t length = strlen(only);
  return length && strncmp(name, only, length) == 0 &&
         (!name[length] || name[length] == '/' || only[length - 1] == '/');
}

catalogue catalogue_make(const char *only) {
  catalogue self = {0};
  for (size_t i = 0; i < LENGTH(groups); i++) groups[i](&self);
  size_t kept = 0;
  for (size_t i = 0; i < self.count; i++)
    if (!only || is_selected(self.cases[i].name, only)) self.cases[kept++] = self.cases[i];
  self.count = kept;
  return self;
}

void catalogue_free(catalogue *self) {
  free(self->cases);
  *self = (catalogue){0};
}

void add_case(catalogue *self, const char *group, const char *variant, test_case added) {
  const suite_op *op = added.subject.op;
  if (op)
    (void)snprintf(added.name, sizeof added.name, "%s/%s/%s/%s%s%s", group, op->name,
                   ref_type_name(added.subject.type), op->method ? op->method : "",
                   op->method ? "-" : "", variant);
  else
    (void)snprintf(added.name, sizeof added.name, "%s/%s", group, variant);
  if (self->count == self->capacity) {
    self->capacity = 2 * self->capacity + 1024;
    self->cases = must_reallocate(self->cases, self->capacity * sizeof added);
  }
  self->cases[self->count++] = added;
}

void add_for_pairs(catalogue *self, const char *group, const char *variant, pair_filter *wanted,
                   test_case added) {
  for (added.subject = first_pair(); added.subject.op; added.subject = next_subject(added.subject))
    if (!wanted || wanted(added.subject)) add_case(self, group, variant, added);
}

void add_for_param_sets(catalogue *self, const char *group, bool accepted, case_body *run) {
  for (pair subject = first_pair(); subject.op; subject = next_subject(subject)) {
    const param_list list = pair_params(subject);
    for (size_t i = 0; i < list.count; i++)
      if (is_refused(&list.sets[i]) != accepted)
        add_case(self, group, list.sets[i].name,
                 (test_case){.run = run, .subject = subject, .choice = i});
  }
}

param_set case_params(const test_case *self) {
  const param_list list = pair_params(self->subject);
  return list.sets[self->choice];
}

bool uses_index(pair subject) {
  return subject.op->draws != DRAWS_NO_INDEX;
}
bool takes_tensors(pair subject) {
  return tensor_types(subject, 0) || tensor_types(subject, 1);
}
bool takes_rows(pair subject) {
  return has_role(subject.op, PARAM_ROW);
}
