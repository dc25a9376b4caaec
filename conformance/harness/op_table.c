#include "op_table.h"

#include "basics.h"

#include <string.h>

// clang-format off
static const suite_op ops[] = {
  {"key", ref_make_key, integer_params, DLRAND_OP_KEY, KEY_TYPES, REF_UINT64,
   .param_count = 1, .tensor_types = INTEGER_TYPES, .writes_keys = true, .ignores_key = true},
  {"split", ref_split, no_params, DLRAND_OP_SPLIT, KEY_TYPES, REF_UINT64,
   .in_base = true, .writes_keys = true, .draws = DRAWS_KEYS},
  {"fold_in", ref_fold_in, integer_params, DLRAND_OP_FOLD_IN, KEY_TYPES, REF_UINT64,
   .in_base = true, .param_count = 1, .tensor_types = INTEGER_TYPES, .writes_keys = true},
  {"fold_in_string", ref_fold_in_string, string_params, DLRAND_OP_FOLD_IN_STRING, KEY_TYPES,
   REF_UINT64, .param_count = 1, .writes_keys = true},
  {"bits", ref_bits, no_params, DLRAND_OP_BITS, INTEGER_TYPES, REF_UINT32,
   .in_base = true, .draws = DRAWS_WORDS},
  {"uniform", ref_uniform, uniform_params, DLRAND_OP_UNIFORM, FLOAT_TYPES, REF_FLOAT32,
   .in_base = true, .param_count = 2, .tensor_types = FLOAT_TYPES, .draws = DRAWS_WORDS},
  {"normal", ref_normal, normal_params, DLRAND_OP_NORMAL, FLOAT_TYPES, REF_FLOAT32,
   .in_base = true, .param_count = 2, .tensor_types = FLOAT_TYPES, .draws = DRAWS_WORDS},
  {"randint", ref_randint, randint_params, DLRAND_OP_RANDINT, INTEGER_TYPES, REF_INT32,
   .param_count = 2, .tensor_types = INTEGER_TYPES, .flags = DLRAND_INCLUSIVE_HIGH,
   .draws = DRAWS_WORDS},
  {"bernoulli", ref_bernoulli, bernoulli_params, DLRAND_OP_BERNOULLI, ALL_TYPES, REF_BOOL,
   .param_count = 1, .tensor_types = FLOAT_TYPES, .draws = DRAWS_DIGITS,
   .domain = REF_BERNOULLI_DOMAIN},
};
// clang-format on

_Static_assert(LENGTH(ops) <= PAIR_LIMIT / REF_TYPE_COUNT, "raise PAIR_LIMIT");

const suite_op *op_named(const char *name) {
  for (size_t i = 0; i < LENGTH(ops); i++)
    if (strcmp(ops[i].name, name) == 0) return &ops[i];
  return NULL;
}

const suite_op *op_with_code(uint32_t code) {
  for (size_t i = 0; i < LENGTH(ops); i++)
    if (ops[i].code == code) return &ops[i];
  return NULL;
}

static pair pair_from(size_t number) {
  for (; number < LENGTH(ops) * REF_TYPE_COUNT; number++) {
    const pair candidate = {&ops[number / REF_TYPE_COUNT], (ref_type)(number % REF_TYPE_COUNT)};
    if (type_in(candidate.type, candidate.op->types)) return candidate;
  }
  return (pair){0};
}

pair first_pair(void) {
  return pair_from(0);
}
pair next_pair(pair current) {
  return pair_from(pair_number(current) + 1);
}
size_t pair_number(pair subject) {
  return (size_t)(subject.op - ops) * REF_TYPE_COUNT + subject.type;
}

pair usual_pair(uint32_t code) {
  const suite_op *op = op_with_code(code);
  return (pair){op, op->usual_type};
}

bool is_usual(pair subject) {
  return subject.type == subject.op->usual_type;
}

int64_t pair_lanes(pair subject) {
  switch (subject.op->draws) {
    case DRAWS_DIGITS: return 8;
    case DRAWS_WORDS: return ref_type_size(subject.type) == 8 ? 2 : 4;
    default: return 1;
  }
}

param_list pair_params(pair subject) {
  param_list list = {0};
  subject.op->list_params(subject.type, &list);
  return list;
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
