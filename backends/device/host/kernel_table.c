#include "kernel_table.h"

#include <dlrand/error.h>
#include <dlrand/kernel/rounding.h>
#include <dlrand/values.h>

#define DESCRIBE(op, bytes, format)                                                                \
  {"general_" #op "_" #bytes "_" #format, {KERNEL_##op, bytes, DLRAND_FORMAT_##format, false, 0}}, \
      {"dense_" #op "_" #bytes "_" #format,                                                        \
       {KERNEL_##op, bytes, DLRAND_FORMAT_##format, true, 0}},
#define OP_KERNEL(op, width) {#op "_" #width, {.bytes = (width) / 8}},
static const kernel_info KERNELS[KERNEL_COUNT] = {EACH_BASIC_KERNEL(DESCRIBE) EACH_OP_KERNEL};

#define OP_CODE(op, bytes, format) DLRAND_OP_##op,
static const uint32_t ROW_OPS[KERNEL_ROWS] = {EACH_BASIC_KERNEL(OP_CODE)};

const kernel_info *describe_kernel(int kernel) {
  return &KERNELS[kernel];
}

bool has_kernel(generator_id id, uint32_t op) {
  return id == PHILOX || dlrand_describe_op(op)->family != DLRAND_FAMILY_ROW_OP ||
         op == DLRAND_OP_CATEGORICAL;
}

dlrand_status require_kernel(generator_id id, uint32_t op, dlrand_error *error) {
  if (has_kernel(id, op)) return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "threefry's %s runs only on the cpu backend",
                     dlrand_describe_op(op)->name);
}

static int basic_kernel(uint32_t op, DLDataType dtype) {
  const dlrand_op_info *info = dlrand_describe_op(op);
  const int bytes = info->writes_keys ? KEY_BYTES : dtype.bits / 8;
  const dlrand_format format =
      info->types == DLRAND_FLOAT_TYPES && bytes == 2 ? dlrand_format_of(dtype) : DLRAND_FORMAT_F32;
  int kernel = 0;
  while (ROW_OPS[kernel / 2] != op || KERNELS[kernel].variant.bytes != bytes ||
         KERNELS[kernel].variant.format != format)
    kernel += 2;
  return kernel;
}

static int row_kernel(row_algorithm algorithm, bool wide) {
  switch (algorithm) {
    case ROWS_DIRICHLET: return KERNEL_dirichlet_32 + wide;
    case ROWS_CORRELATED: return KERNEL_correlate_32 + wide;
    case ROWS_MULTINOMIAL: return KERNEL_multinomial_64;
    case ROWS_SEARCHED: return KERNEL_search_32 + wide;
    case ROWS_RANKED: return KERNEL_rank_64;
    default: return KERNEL_pick_32;
  }
}

#define LIST_32(name, code, law_name, kinds, draws_read, common, discrete)                         \
  [DLRAND_OP_##code][0] = KERNEL_##name##_32,
#define LIST_64(name, code, law_name, kinds, draws_read, common, discrete)                         \
  [DLRAND_OP_##code][1] = KERNEL_##name##_64,

int find_kernel(const dlrand_request *request) {
  // clang-format off
  static const int elementwise[DLRAND_CODE_END][2] = {
    DLRAND_EACH_ELEMENTWISE32(LIST_32)
    DLRAND_EACH_ELEMENTWISE64(LIST_64)
  };
  // clang-format on
  const uint32_t op = request->op;
  if (generator_of(request) == THREEFRY) {
    if (op <= DLRAND_OP_BITS || op == DLRAND_OP_RANDINT) return KERNEL_threefry_integers_32;
    return KERNEL_threefry_reals_32 + (arithmetic_format(request) == DLRAND_FORMAT_F64);
  }
  const bool wide = dlrand_is_wide(request);
  switch (dlrand_describe_op(op)->family) {
    case DLRAND_FAMILY_ROW_OP: return row_kernel(find_row_algorithm(request), wide);
    case DLRAND_FAMILY_CUSTOM:
      if (op == DLRAND_OP_DROPOUT) return KERNEL_dropout_32 + wide;
      return basic_kernel(op == DLRAND_OP_RADEMACHER ? DLRAND_OP_BERNOULLI : op,
                          request->out->dtype);
    default: return elementwise[op][wide];
  }
}

int kernel_unit_values(int kernel, int vector_blocks) {
  kernel_variant variant = KERNELS[kernel].variant;
  variant.vector_blocks = vector_blocks;
  if (kernel <= LAST_BASIC_KERNEL) return unit_values(variant);
  if (kernel >= KERNEL_threefry_integers_32) return 1;
  return kernel == KERNEL_dropout_32 || kernel == KERNEL_dropout_64 ? 8 : 16 / variant.bytes;
}

#define SPARED(width, law, params)                                                                 \
  DLRAND_JOIN(dlrand_prepare_, law, width)(params, out).unused_draws
#define DRAWS_32(name, code, law_name, kinds, draws_read, common, discrete)                        \
  case DLRAND_OP_##code:                                                                           \
    return draws_read & ~(scalars ? SPARED(32, law_name, floats) : 0);
#define DRAWS_64(name, code, law_name, kinds, draws_read, common, discrete)                        \
  case DLRAND_OP_##code: return draws_read & ~(scalars ? SPARED(64, law_name, doubles) : 0);

unsigned needed_draws(const dlrand_request *request) {
  const dlrand_output out = dlrand_output_of(request->out->dtype);
  float floats[DLRAND_MAX_PARAMS] = {0};
  double doubles[DLRAND_MAX_PARAMS] = {0};
  bool scalars = true;
  for (uint32_t i = 0; scalars && i < request->param_count; i++) {
    scalars = !dlrand_param_tensor(request, i);
    doubles[i] = scalars ? dlrand_scalar_real(&request->params[i]) : 0;
    floats[i] = (float)doubles[i];
  }
  // NOLINTBEGIN(bugprone-branch-clone): ops may share a law.
  // clang-format off
  if (dlrand_is_wide(request))
    switch (request->op) { DLRAND_EACH_ELEMENTWISE64(DRAWS_64) default: return 0; }
  switch (request->op) { DLRAND_EACH_ELEMENTWISE32(DRAWS_32) default: return 0; }
  // clang-format on
  // NOLINTEND(bugprone-branch-clone)
}
