#include "catalogue.h"

#include <stdlib.h>
#include <string.h>

enum { EVERY_GENERATOR = (1 << GENERATOR_COUNT) - 1 };

// Plainer groups come first, so that a report's first failure is the easiest to follow.
static const struct {
  case_group *add;
  uint32_t generators; // As 1 << generator_id.
} groups[] = {
    {add_support_cases, EVERY_GENERATOR},
    {add_known_cases, EVERY_GENERATOR},
    {add_op_cases, EVERY_GENERATOR},
    {add_rounding_cases, EVERY_GENERATOR},
    {add_layout_cases, EVERY_GENERATOR},
    {add_batch_cases, EVERY_GENERATOR},
    {add_param_cases, EVERY_GENERATOR},
    {add_row_cases, EVERY_GENERATOR},
    {add_limit_cases, EVERY_GENERATOR},
    {add_axis_cases, EVERY_GENERATOR},
    {add_order_cases, 1 << THREEFRY | 1 << NX},
    {add_shard_cases, EVERY_GENERATOR},
    {add_run_cases, 1 << NX},
    {add_carry_cases, 1 << PHILOX | 1 << THREEFRY | 1 << XLA},
    {add_forced_cases, 1 << PHILOX},
    {add_forced_draw_cases, 1 << THREEFRY | 1 << NX},
    {add_witness_cases, 1 << PHILOX | 1 << THREEFRY | 1 << NX},
    {add_step_cases, 1 << PHILOX},
    {add_row_step_cases, 1 << PHILOX | 1 << THREEFRY | 1 << NX},
    {add_acceptance_cases, 1 << PHILOX},
    {add_state_cases, EVERY_GENERATOR},
    {add_twister_cases, 1 << MT19937},
    {add_large_cases, EVERY_GENERATOR},
    {add_huge_cases, EVERY_GENERATOR},
    {add_far_cases, EVERY_GENERATOR},
    {add_scratch_cases, EVERY_GENERATOR},
    {add_refusal_cases, EVERY_GENERATOR},
    {add_growth_cases, EVERY_GENERATOR},
    {add_concurrent_cases, EVERY_GENERATOR},
    {add_host_cases, EVERY_GENERATOR},
    {add_device_cases, 1 << PHILOX},
    {add_mode_cases, EVERY_GENERATOR},
};

// The prefix ends at a comma, if it has one.
static bool is_under(const char *name, const char *prefix) {
  const size_t length = strcspn(prefix, ",");
  return length && strncmp(name, prefix, length) == 0 &&
         (!name[length] || name[length] == '/' || prefix[length - 1] == '/');
}

// NULL after the last.
static const char *next_prefix(const char *prefix) {
  prefix = strchr(prefix, ',');
  return prefix ? prefix + 1 : NULL;
}

static generator_id generator_of(const char *prefix) {
  for (generator_id id = PHILOX + 1; id < GENERATOR_COUNT; id++)
    if (strcspn(prefix, "/,") == strlen(generators[id].name) &&
        strncmp(prefix, generators[id].name, strlen(generators[id].name)) == 0)
      return id;
  return PHILOX;
}

static bool names_generator(const char *only, generator_id id) {
  while (only && generator_of(only) != id) only = next_prefix(only);
  return only;
}

static bool is_selected(const char *name, const char *only) {
  while (only && !is_under(name, only)) only = next_prefix(only);
  return only;
}

static bool has_case_under(const catalogue *self, const char *prefix) {
  for (size_t i = 0; i < self->count; i++)
    if (is_under(self->cases[i].name, prefix)) return true;
  return false;
}

catalogue catalogue_make(const char *only) {
  catalogue self = {0};
  for (; self.generator < GENERATOR_COUNT; self.generator++) {
    if (only && !names_generator(only, self.generator)) continue;
    for (size_t i = 0; i < LENGTH(groups); i++)
      if (groups[i].generators >> self.generator & 1) groups[i].add(&self);
  }
  size_t kept = 0;
  for (size_t i = 0; i < self.count; i++)
    if (!only || is_selected(self.cases[i].name, only)) self.cases[kept++] = self.cases[i];
  self.count = kept;
  for (; only; only = next_prefix(only))
    if (!has_case_under(&self, only)) self.count = 0;
  return self;
}

void catalogue_free(catalogue *self) {
  free(self->cases);
  *self = (catalogue){0};
}

void add_case(catalogue *self, const char *group, const char *variant, test_case added) {
  const suite_op *op = added.subject.op;
  const char *prefix = generators[self->generator].prefix;
  added.generator = self->generator;
  if (op)
    (void)snprintf(added.name, sizeof added.name, "%s%s/%s/%s/%s%s%s", prefix, group, op->name,
                   ref_type_name(added.subject.type), op->method ? op->method : "",
                   op->method ? "-" : "", variant);
  else
    (void)snprintf(added.name, sizeof added.name, "%s%s/%s", prefix, group, variant);
  if (self->count == self->capacity) {
    self->capacity = 2 * self->capacity + 1024;
    self->cases = must_reallocate(self->cases, self->capacity * sizeof added);
  }
  self->cases[self->count++] = added;
}

void add_for_pairs(catalogue *self, const char *group, const char *variant, pair_filter *wanted,
                   test_case added) {
  for (added.subject = first_pair(self->generator); added.subject.op;
       added.subject = next_subject(added.subject))
    if (!wanted || wanted(added.subject)) add_case(self, group, variant, added);
}

void add_for_param_sets(catalogue *self, const char *group, bool accepted, case_body *run) {
  for (pair subject = first_pair(self->generator); subject.op; subject = next_subject(subject)) {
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
bool is_indexed_and_main(pair subject) {
  return uses_index(subject) && is_main(subject);
}
bool takes_tensors(pair subject) {
  return tensor_types(subject, 0) || tensor_types(subject, 1);
}
bool takes_rows(pair subject) {
  return has_role(subject.op, PARAM_ROW);
}
