// Ways to break a valid request. Each stays wrong, with the same status, in later ABI revisions.
#ifndef DLRAND_CONFORMANCE_FAULTS_H
#define DLRAND_CONFORMANCE_FAULTS_H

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
  alteration *apply;
  fault_need need;
  dlrand_status status;
} fault;

extern const fault faults[];
extern const size_t fault_count;

// A fault in the call's target, which makes the request invalid.
typedef struct param_fault {
  const char *name;
  alteration *apply;
  fault_need need;
  bool (*suits)(pair subject, int which);
} param_fault;

extern const param_fault param_faults[];
extern const size_t param_fault_count;

// To another kind of device.
void move_away(DLTensor *tensor);
void move_into_output(call *c, DLTensor *tensor);

#endif
