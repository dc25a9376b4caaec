// orders: the sorted orders of threefry and nx.
#include "catalogue.h"

// Among this many 32-bit draws about five pairs tie, in each round.
enum { LAST_OF_ONE_ROUND = 1625, TIED = 200003, DISPUTED = 2642246 };

static bool check_order(pair subject, int64_t n, int64_t length, const session *on, failure *why) {
  param_set params = usual_params(subject);
  if (has_role(subject.op, PARAM_SHUFFLED))
    set_row_length(subject, &params, n);
  else
    params.values[0] = integer_scalar(n);
  trial attempt = trial_run(subject, &params, length);
  return check_fill(on, &attempt, why);
}

static bool run_second_round(const test_case *self, const session *on, failure *why) {
  for (int64_t n = LAST_OF_ONE_ROUND; n <= LAST_OF_ONE_ROUND + 1; n++)
    if (!check_order(self->subject, n, n, on, why) || !check_order(self->subject, n, 37, on, why))
      return false;
  return true;
}

static bool run_ties(const test_case *self, const session *on, failure *why) {
  return check_order(self->subject, TIED, TIED, on, why);
}

static bool run_large_table(const test_case *self, const session *on, failure *why) {
  const layout table = {SHAPE(2053, 131)};
  param_set params = usual_params(self->subject);
  params.values[1] = integer_scalar(0);
  trial attempt = trial_at(self->subject, &params, &table);
  trial_add_param(&attempt, 0, self->subject.type, &table);
  return check_fill(on, &attempt, why);
}

// threefry takes a third round here, and nx does not yet.
static bool run_third_round(const test_case *self, const session *on, failure *why) {
  return check_order(self->subject, DISPUTED, 4099, on, why);
}

typedef struct lines {
  const char *name;
  layout out, x;
  layout keys; // Of rank 0 for none.
  uint64_t origin;
  int axis;
  bool is_refused;
} lines;

#define BOX SHAPE(5, 37, 7)
#define BOTH(...) .out = {SHAPE(__VA_ARGS__)}, .x = {SHAPE(__VA_ARGS__)}

// clang-format off
static const lines independent_lines[] = {
  {"independent-first", BOTH(5, 37, 7), .axis = 0},
  {"independent-middle", BOTH(5, 37, 7), .axis = 1},
  {"independent-last", BOTH(5, 37, 8), .axis = -1},
  {"independent-one-line", BOTH(67)},
  {"independent-extent-1", BOTH(5, 1, 7), .axis = 1},
  {"independent-empty", BOTH(37, 0)},
  {"independent-one-round", BOTH(25, 65)},
  {"independent-two-rounds", BOTH(6, 271)},
  {"independent-strided", .out = {BOX, STRIDES(-1, 5, 185)}, .x = {BOX, STRIDES(300, -7, -1)},
   .axis = 1},
  {"independent-key-batch", BOTH(3, 25, 65), .keys = {SHAPE(3)}, .axis = 1},
  {"independent-broadcast", .out = {BOX}, .x = {SHAPE(1, 37, 7)}, .axis = 1, .is_refused = true},
  {"independent-prefix", .out = {SHAPE(5, 4, 7)}, .x = {BOX}, .axis = 1, .is_refused = true},
  {"independent-window", .out = {SHAPE(5, 4, 7)}, .x = {BOX}, .axis = 1, .origin = 33,
   .is_refused = true},
};
// clang-format on

static bool run_independent(const test_case *self, const session *on, failure *why) {
  const lines *chosen = self->data;
  param_set params = usual_params(self->subject);
  params.values[1] = integer_scalar(chosen->axis);
  params.flags = DLRAND_INDEPENDENT;
  trial attempt = trial_at(self->subject, &params, &chosen->out);
  trial_add_param(&attempt, 0, self->subject.type, &chosen->x);
  if (chosen->keys.rank) trial_add_keys(&attempt, REF_UINT32, &chosen->keys);
  attempt.model.index_origin = chosen->origin;
  return check_altered(on, &attempt, NULL, chosen->is_refused ? DLRAND_INVALID_ARGUMENT : DLRAND_OK,
                       why);
}

static bool sorts(pair subject) {
  return subject.op->draws == DRAWS_FOR_ALL && !takes_rows(subject) && is_main(subject);
}
static bool permutes(pair subject) {
  return subject.op->code == DLRAND_OP_PERMUTATION && is_usual(subject);
}
static bool shuffles(pair subject) {
  return subject.op->code == DLRAND_OP_SHUFFLE && is_usual(subject);
}
static bool offers_independence(pair subject) {
  return subject.op->flags & DLRAND_INDEPENDENT && is_main(subject);
}

void add_order_cases(catalogue *self) {
  add_for_pairs(self, "second-round", sorts, (test_case){.run = run_second_round});
  add_for_pairs(self, "ties", permutes, (test_case){.run = run_ties});
  add_for_pairs(self, "large-table", shuffles, (test_case){.run = run_large_table});
  add_for_pairs(self, "third-round", permutes, (test_case){.run = run_third_round});
  for (size_t i = 0; i < LENGTH(independent_lines); i++)
    add_for_pairs(self, independent_lines[i].name, offers_independence,
                  (test_case){.run = run_independent, .data = &independent_lines[i]});
}
