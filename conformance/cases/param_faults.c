#include "faults.h"
#include "shared.h"

static dlrand_param *target(call *c) {
  return &c->params[c->target];
}
static DLTensor *tensor(call *c) {
  return &c->tensors[SLOT_PARAM + c->target];
}

// ---- Kinds ----

static void kind_0(call *c) {
  target(c)->kind = 0;
}

static void wrong_kind(call *c) {
  *target(c) = target(c)->kind == DLRAND_PARAM_STRING ? dlrand_real(0) : dlrand_string("0", 1);
}

static void absent(call *c) {
  *target(c) = (dlrand_param){.kind = DLRAND_PARAM_NONE};
}

static void as_double(call *c) {
  *target(c) = dlrand_real((double)target(c)->value.i64);
}

static void real_one(call *c) {
  *target(c) = dlrand_real(1);
}

// The key batch lends the memory.
static void integer_tensor(call *c) {
  *tensor(c) = c->tensors[SLOT_KEYS];
  tensor(c)->ndim = 0;
  *target(c) = dlrand_tensor(tensor(c));
}

// ---- Tensors ----

static void null_tensor(call *c) {
  target(c)->value.tensor = NULL;
}

static void null_data(call *c) {
  tensor(c)->data = NULL;
  tensor(c)->byte_offset = 0;
}

static void extent(call *c) {
  tensor(c)->shape[0]--;
}

static void one_more_axis(call *c) {
  for (int axis = tensor(c)->ndim++; axis > 0; axis--)
    tensor(c)->shape[axis] = tensor(c)->shape[axis - 1];
  tensor(c)->shape[0] = 1;
}

static void wrong_dtype(call *c) {
  tensor(c)->dtype = type_dtype(tensor(c)->dtype.code == kDLFloat ? REF_INT32 : REF_FLOAT32);
}

static void float16(call *c) {
  tensor(c)->dtype = type_dtype(REF_FLOAT16);
}

static void elsewhere(call *c) {
  move_away(tensor(c));
}

static void overlaps(call *c) {
  move_into_output(c, tensor(c));
}

static void the_output_itself(call *c) {
  *tensor(c) = c->tensors[SLOT_OUT];
}

// ---- Rows ----

static void no_row_axis(call *c) {
  tensor(c)->ndim--;
}

static void shorter_row(call *c) {
  tensor(c)->shape[tensor(c)->ndim - 1]--;
}

static void row_of_1(call *c) {
  tensor(c)->shape[tensor(c)->ndim - 1] = 1;
}

static void one_line(call *c) {
  tensor(c)->shape[0] = 1;
}

static void empty_rows(call *c) {
  declare_row_length(c, 0);
}

static void overlong_rows(call *c) {
  declare_row_length(c, LONGEST_ROW + 1);
}

// ---- Which parameters a fault suits ----

static uint32_t usual_kind(pair subject, int which) {
  return usual_params(subject).values[which].kind;
}

static bool any(pair subject, int which) {
  return which < subject.op->param_count;
}
static bool is_required(pair subject, int which) {
  return subject.op->code != DLRAND_OP_CHOICE || which != 1;
}
static bool is_integer(pair subject, int which) {
  return usual_kind(subject, which) == DLRAND_PARAM_INT64;
}
static bool cannot_be_a_scalar(pair subject, int which) {
  return usual_kind(subject, which) == DLRAND_PARAM_TENSOR ||
         usual_kind(subject, which) == DLRAND_PARAM_NONE;
}
static bool cannot_be_a_tensor(pair subject, int which) {
  return !tensor_types(subject, which) && !(subject.op->scalar_only >> which & 1);
}
static bool can_be_a_tensor(pair subject, int which) {
  return tensor_types(subject, which) != 0;
}
static bool has_one_type(pair subject, int which) {
  return __builtin_popcount(tensor_types(subject, which)) == 1;
}
static bool stays_apart(pair subject, int which) {
  return subject.op->stays_apart && can_be_a_tensor(subject, which);
}
static bool is_row(pair subject, int which) {
  return row_rank(subject.op->roles[which]) > 0;
}
static bool is_row_of_components(pair subject, int which) {
  return is_row(subject, which) && subject.op->writes_components;
}
static bool is_matrix(pair subject, int which) {
  return subject.op->roles[which] == PARAM_MATRIX;
}

const param_fault param_faults[] = {
    {"param-kind-0", kind_0, NEEDS_NOTHING, any},
    {"wrong-param-kind", wrong_kind, NEEDS_NOTHING, any},
    {"absent-param", absent, NEEDS_NOTHING, is_required},
    {"double-for-integer", as_double, NEEDS_NOTHING, is_integer},
    {"scalar-for-tensor", real_one, NEEDS_NOTHING, cannot_be_a_scalar},
    {"tensor-for-scalar", integer_tensor, NEEDS_KEY_BATCH, cannot_be_a_tensor},
    {"null-param-tensor", null_tensor, NEEDS_TENSOR_PARAMS, can_be_a_tensor},
    {"param-null-data", null_data, NEEDS_TENSOR_PARAMS, can_be_a_tensor},
    {"param-extent", extent, NEEDS_TENSOR_PARAMS, can_be_a_tensor},
    {"param-rank", one_more_axis, NEEDS_TENSOR_PARAMS, can_be_a_tensor},
    {"param-dtype", wrong_dtype, NEEDS_TENSOR_PARAMS, can_be_a_tensor},
    {"input-of-another-float", float16, NEEDS_NOTHING, has_one_type},
    {"param-elsewhere", elsewhere, NEEDS_TENSOR_PARAMS, can_be_a_tensor},
    {"param-overlaps", overlaps, NEEDS_TENSOR_PARAMS, can_be_a_tensor},
    {"param-is-the-output", the_output_itself, NEEDS_TENSOR_PARAMS, stays_apart},
    {"no-row-axis", no_row_axis, NEEDS_NOTHING, is_row},
    {"empty-rows", empty_rows, NEEDS_NOTHING, is_row},
    {"overlong-rows", overlong_rows, NEEDS_NOTHING, is_row},
    {"shorter-row", shorter_row, NEEDS_NOTHING, is_row_of_components},
    {"row-of-1", row_of_1, NEEDS_NOTHING, is_row_of_components},
    {"matrix-of-one-line", one_line, NEEDS_NOTHING, is_matrix},
};

const size_t param_fault_count = LENGTH(param_faults);
