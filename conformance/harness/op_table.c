#include "op_table.h"

#include <string.h>

static const op_rows *const tables[GENERATOR_COUNT] = {[PHILOX] = &philox_rows,
                                                       [THREEFRY] = &threefry_rows,
                                                       [NX] = &nx_rows,
                                                       [XLA] = &xla_rows,
                                                       [MT19937] = &mt19937_rows};

const suite_op *op_named(generator_id generator, const char *name) {
  const op_rows *table = tables[generator];
  for (size_t i = 0; i < table->count; i++)
    if (strcmp(table->ops[i].name, name) == 0) return &table->ops[i];
  return NULL;
}

const suite_op *op_with_code(generator_id generator, uint32_t code) {
  const op_rows *table = tables[generator];
  for (size_t i = 0; i < table->count; i++)
    if (table->ops[i].code == code) return &table->ops[i];
  return NULL;
}

static size_t row_number(const suite_op *op) {
  return (size_t)(op - tables[op->generator]->ops);
}

static pair pair_from(generator_id generator, size_t number) {
  const op_rows *table = tables[generator];
  for (; number < table->count * REF_TYPE_COUNT; number++) {
    const pair candidate = {&table->ops[number / REF_TYPE_COUNT],
                            (ref_type)(number % REF_TYPE_COUNT)};
    if (type_in(candidate.type, candidate.op->types)) return candidate;
  }
  return (pair){0};
}

pair first_pair(generator_id generator) {
  return pair_from(generator, 0);
}

pair next_subject(pair current) {
  return pair_from(current.op->generator,
                   row_number(current.op) * REF_TYPE_COUNT + current.type + 1);
}

pair next_pair(pair current) {
  do current = next_subject(current);
  while (current.op && current.op->method);
  return current;
}

pair next_pair_of_any(pair current) {
  const pair next = next_pair(current);
  const generator_id following = current.op->generator + 1;
  return next.op || following == GENERATOR_COUNT ? next : first_pair(following);
}

pair next_method(pair current) {
  const suite_op *next = current.op + 1;
  const bool is_row = row_number(current.op) + 1 < tables[current.op->generator]->count;
  return (pair){is_row && next->method ? next : NULL, current.type};
}

size_t pair_number(pair subject) {
  while (subject.op->method) subject.op--;
  return ((size_t)subject.op->generator * MOST_ROWS + row_number(subject.op)) * REF_TYPE_COUNT +
         subject.type;
}

pair usual_pair(generator_id generator, uint32_t code) {
  const suite_op *op = op_with_code(generator, code);
  return (pair){op, op ? op->usual_type : REF_BOOL};
}

pair typical_pair(generator_id generator) {
  const pair uniform = usual_pair(generator, DLRAND_OP_UNIFORM);
  return uniform.op ? uniform : usual_pair(generator, DLRAND_OP_BITS);
}

bool is_usual(pair subject) {
  return subject.type == subject.op->usual_type;
}

bool is_main(pair subject) {
  return is_usual(subject) || type_in(subject.type, subject.op->main_types);
}

int64_t pair_lanes(pair subject) {
  switch (subject.op->draws) {
    case DRAWS_DIGITS: return 8;
    case DRAWS_LONGS: return 2;
    case DRAWS_WORDS: return ref_type_size(subject.type) == 8 ? 2 : 4;
    default: return 1;
  }
}

param_list pair_params(pair subject) {
  param_list list;
  list.count = 0;
  subject.op->list_params(subject.type, &list);
  return list;
}

param_set usual_params(pair subject) {
  return pair_params(subject).sets[0];
}

bool type_in(ref_type type, uint32_t set) {
  return set >> type & 1;
}

DLDataType type_dtype(ref_type type) {
  enum { BOOL_CODE = 6 }; // kDLBool, which DLPack 0.6 lacks.
  uint8_t code = kDLFloat;
  if (type == REF_BOOL) code = BOOL_CODE;
  if (type == REF_BFLOAT16) code = kDLBfloat;
  if (type_in(type, INTEGER_TYPES)) code = ref_integer_min(type) < 0 ? kDLInt : kDLUInt;
  return (DLDataType){code, (uint8_t)(8 * ref_type_size(type)), 1};
}
