// Values as people type them. `name` says in a complaint what was being read.
#pragma once

#include <dlrand/ops.h>

typedef struct axis_list {
  int rank;
  int64_t at[DLRAND_MAX_RANK];
} axis_list;

// Decimal, or hex after 0x, from -2^63 to 2^64 - 1.
bool parse_integer(const char *name, const char *text, dlrand_param *value);

// An integer from 1 to `most`.
bool parse_count(const char *name, const char *text, uint64_t most, uint64_t *count);

bool parse_real(const char *name, const char *text, double *value);

// 7,30 or 7x30 or (7, 30). Rank 0 is () or nothing.
bool parse_extents(const char *name, const char *text, axis_list *result);

// Likewise, where nothing else gives the rank, so that 0x10 could be 16 as well as (0, 10).
bool parse_shape(const char *name, const char *text, axis_list *result);

// A name such as float32, or a short form such as f32, in any case.
bool parse_type(const char *text, dlrand_type *type);

bool parse_op(const char *text, const dlrand_op_info **op);

// One of `choices`, which ends with NULL.
bool parse_choice(const char *name, const char *text, const char *const *choices, int *chosen);
