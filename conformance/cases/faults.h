// Ways to break a valid request. Each stays wrong, with the same status, in later ABI revisions.
#pragma once

#include "harness/call.h"

// The request that a fault is applied to has a dense output of this shape.
enum { FAULT_ROWS = 4, FAULT_COLUMNS = 6 };

// What else a fault needs of the request, or of its op.
typedef enum fault_need {
  NEEDS_NOTHING,
  NEEDS_KEY_BATCH, // One key for each row.
  NEEDS_KEY_OUTPUT,
  NEEDS_KEYLESS_OP,
  NEEDS_COMPONENTS,
  NEEDS_NO_FLAGS,
  NEEDS_PARAMS,
  NEEDS_TENSOR_PARAMS, // In the samples' shape.
  NEEDS_A_WRONG_TYPE,  // One that the op cannot write.
} fault_need;

typedef struct fault {
  const char *name;
  alteration change;
  fault_need need;
  bool is_unsupported; // The others make the request invalid.
  // Only for a fault that is aimed at each parameter in turn.
  bool (*suits)(pair subject, int which);
} fault;

// Each list ends with a NULL name.
extern const fault faults[], param_faults[];

static inline DLTensor *target_tensor(call *c) {
  return &c->tensors[c->target];
}

// These spoil the call's target.
void null_data(call *c);
void move_away(call *c); // To another kind of device.
void move_into_output(call *c);
void lay_over_output(call *c);
void add_unit_axis(call *c);
void repeat_one_byte(call *c); // Of a vector of bytes, which is then not dense.

void extra_param(call *c);
