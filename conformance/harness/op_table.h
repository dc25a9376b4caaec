// The ops that the suite has a reference for. The groups build their cases from this table, so a
// new op needs only a row, its reference and its parameter sets.
#ifndef DLRAND_CONFORMANCE_OP_TABLE_H
#define DLRAND_CONFORMANCE_OP_TABLE_H

#include "param_sets.h"

#include <dlrand/abi.h>

#define SUITE_GENERATOR "philox"

// Sets of types, as 1 << ref_type.
enum {
  INTEGER_TYPES = (1 << (REF_UINT64 + 1)) - (1 << REF_INT8),
  FLOAT_TYPES = (1 << (REF_FLOAT64 + 1)) - (1 << REF_FLOAT16),
  KEY_TYPES = 1 << REF_UINT32 | 1 << REF_UINT64,
  ALL_TYPES = (1 << REF_TYPE_COUNT) - 1,
};

// How an op reads the block that an element's logical index picks.
typedef enum draw_kind { DRAWS_NO_INDEX, DRAWS_KEYS, DRAWS_WORDS, DRAWS_DIGITS } draw_kind;

typedef struct suite_op {
  const char *name;
  ref_op *reference;
  param_source *list_params;
  uint32_t code;
  uint32_t types;      // Of the output.
  ref_type usual_type; // For cases that would gain little from trying every type.
  int param_count;
  uint32_t tensor_types; // What its parameters may be as tensors; 0 if they cannot.
  uint32_t flags;        // The request flags that it takes.
  draw_kind draws;
  uint32_t domain;
  bool in_base; // The base profile requires the usual type.
  bool writes_keys;
  bool ignores_key;
} suite_op;

// NULL if the suite has no such op.
const suite_op *op_named(const char *name);
const suite_op *op_with_code(uint32_t code);

typedef struct pair {
  const suite_op *op;
  ref_type type;
} pair;

// Every op with every type that it writes. Past the last, `op` is NULL.
pair first_pair(void);
pair next_pair(pair current);

// Each pair has its own number, below PAIR_LIMIT.
enum { PAIR_LIMIT = 64 * REF_TYPE_COUNT };
size_t pair_number(pair subject);

// The pair of an op, by its code, and its usual type.
pair usual_pair(uint32_t code);
bool is_usual(pair subject);

// How many elements one block serves.
int64_t pair_lanes(pair subject);

param_list pair_params(pair subject);

bool type_in(ref_type type, uint32_t set);
DLDataType type_dtype(ref_type type);

#endif
