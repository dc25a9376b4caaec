// Each mistake gets a status and a message that names its cause, and the output is untouched.
#include "fixture.h"

#include <float.h>

static const dlrand_key KEY = {"philox", 64, 2, {{42}}};
static uint64_t memory[64];

static int check_untouched(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT(memory); i++)
    if (memory[i]) return -1;
  return 0;
}

static dlrand_status bits(DLTensor out, const dlrand_options *options) {
  return dlrand_bits(context, &KEY, &out, options, &error);
}

static dlrand_status draw(uint32_t op, dlrand_type type, dlrand_param first, dlrand_param second) {
  const DLTensor out = TENSOR(memory, type, 2, 3);
  return dlrand_draw(context, op, &KEY, &out, (dlrand_param[]){first, second},
                     dlrand_describe_op(op)->param_count, NULL, &error);
}

static DLTensor strided(DLTensor tensor, int64_t *strides) {
  tensor.strides = strides;
  return tensor;
}

TEST_WITH(wrong_dtype_device_or_rank, NULL, check_untouched) {
  assert_invalid(bits(TENSOR(memory, DLRAND_FLOAT32, 4), NULL),
                 "dtype float32; this op takes int8");
  DLTensor out = TENSOR(memory, DLRAND_UINT32, 4);
  out.dtype.lanes = 2;
  assert_invalid(bits(out, NULL), "2 lanes");
  out.dtype.lanes = 1;
  out.device = (DLDevice){kDLVulkan, 0};
  assert_invalid(bits(out, NULL), "no default backend");
  const dlrand_backend *cpu = NULL;
  assert_ok(dlrand_open_backend(context, "cpu", NULL, &cpu, &error));
  out.device = (DLDevice){kDLCUDA, 1};
  assert_invalid(bits(out, OPTIONS(.backend = cpu)),
                 "on device cuda:1, but the backend runs on cpu");
  dlrand_close_backend(cpu);
  assert_invalid(bits(dlrand_host_tensor(memory, DLRAND_UINT32, 33, NULL), NULL), "rank 33");
  assert_invalid(bits(dlrand_host_tensor(memory, DLRAND_UINT32, -1, NULL), NULL), "rank -1");
  assert_invalid(bits(dlrand_host_tensor(memory, DLRAND_UINT32, 1, NULL), NULL), "shape is NULL");
  assert_invalid(bits(TENSOR(memory, DLRAND_UINT32, 2, -3), NULL), "(2, -3)");
  assert_invalid(bits(TENSOR(NULL, DLRAND_UINT32, 2), NULL), "data is NULL");
}

TEST_WITH(wrong_keys, NULL, check_untouched) {
  uint64_t words[12] = {0};
  const DLTensor out = TENSOR(memory, DLRAND_UINT32, 3, 4);
  DLTensor keys = TENSOR(words, DLRAND_UINT64, 3, 4);
  assert_invalid(bits(out, OPTIONS(.key_batch = &keys)), "last axis must hold a philox key, 2");
  keys = TENSOR(words, DLRAND_UINT64, 2, 2);
  assert_invalid(bits(out, OPTIONS(.key_batch = &keys)), "batch shape (2), but out has (3)");
  keys = TENSOR(words, DLRAND_FLOAT64, 3, 2);
  assert_invalid(bits(out, OPTIONS(.key_batch = &keys)), "key_batch has dtype float64");
  keys = TENSOR(words, DLRAND_UINT64, 3, 1, 1, 2);
  assert_invalid(bits(out, OPTIONS(.key_batch = &keys)), "room for 0 to 2 batch axes");
  keys.ndim = 0;
  assert_invalid(bits(out, OPTIONS(.key_batch = &keys)), "key_batch has rank 0");
  const DLTensor children = TENSOR(memory, DLRAND_UINT64, 5, 3);
  assert_invalid(dlrand_split_batch(context, &KEY, &children, NULL, &error), "last axis");
  assert_invalid(dlrand_bits(context, &(dlrand_key){0}, &out, NULL, &error), "no generator");
  assert_invalid(
      dlrand_bits(context, &(dlrand_key){"philox", 64, 2, {{1, 2, 3}}}, &out, NULL, &error),
      "past its 2 words");
}

TEST_WITH(overlap_and_overflow, NULL, check_untouched) {
  const DLTensor out = TENSOR(memory, DLRAND_UINT32, 3, 4);
  assert_invalid(bits(strided(out, LIST(0, 1)), NULL), "overlaps itself");
  assert_invalid(bits(strided(out, LIST(3, 1)), NULL), "strides (3, 1)");
  assert_invalid(bits(strided(out, LIST(INT64_MIN, 1)), NULL), "overflow");
  assert_invalid(bits(TENSOR(memory, DLRAND_UINT8, 1LL << 32, 1LL << 32), NULL), "overflows");
  const DLTensor keys = TENSOR(memory + 5, DLRAND_UINT64, 3, 2);
  assert_invalid(bits(out, OPTIONS(.key_batch = &keys)), "key_batch overlaps out");
  assert_invalid(bits(keys, OPTIONS(.key_batch = &keys)), "key_batch overlaps out");
  const DLTensor row = TENSOR(memory, DLRAND_FLOAT32, 3);
  assert_invalid(draw(DLRAND_OP_NORMAL, DLRAND_FLOAT32, dlrand_tensor(&row), dlrand_real(1)),
                 "mean overlaps out");
}

TEST_WITH(wrong_shards, NULL, check_untouched) {
  const DLTensor out = TENSOR(memory, DLRAND_UINT32, 3, 4);
  assert_invalid(
      bits(out, OPTIONS(.global_shape = LIST(3, 10), .offset = LIST(0, 7), .shard_rank = 2)),
      "at offset (0, 7) lies outside global_shape (3, 10), on axis 1");
  assert_invalid(
      bits(out, OPTIONS(.global_shape = LIST(9, 9), .offset = LIST(-1, 0), .shard_rank = 2)),
      "on axis 0");
  assert_invalid(bits(out, OPTIONS(.global_shape = LIST(INT64_MIN, 9), .shard_rank = 2)),
                 "outside");
  assert_invalid(bits(out, OPTIONS(.global_shape = LIST(12), .shard_rank = 1)), "has 2 axes");
  assert_invalid(bits(out, OPTIONS(.offset = LIST(0, 0), .shard_rank = 2)), "global_shape is NULL");
  assert_invalid(bits(out, OPTIONS(.global_shape = LIST(1LL << 32, 1LL << 32), .offset = LIST(0, 0),
                                   .shard_rank = 2)),
                 "limit of 2^63");
  assert_invalid(bits(out, OPTIONS(.global_shape = LIST(3, 4), .shard_rank = 2, .index_origin = 1)),
                 "both");
  assert_invalid(bits(out, OPTIONS(.index_origin = INT64_MAX - 10)), "index map");
  assert_invalid(bits(out, OPTIONS(.index_origin = 7, .index_strides = LIST(-4, 1))), "index map");
  assert_invalid(bits(out, OPTIONS(.run_length = 11)), "run_length is 11");
}

TEST_WITH(bad_parameters, NULL, check_untouched) {
  const uint32_t uniform = DLRAND_OP_UNIFORM, normal = DLRAND_OP_NORMAL,
                 randint = DLRAND_OP_RANDINT;
  const dlrand_param zero = dlrand_int(0), one = dlrand_int(1), nan = dlrand_real(NAN);
  assert_invalid(draw(uniform, DLRAND_FLOAT32, nan, one), "low is nan");
  assert_invalid(draw(uniform, DLRAND_FLOAT64, zero, dlrand_real(INFINITY)), "high is inf");
  assert_invalid(draw(uniform, DLRAND_FLOAT32, one, dlrand_real(0.1)), "low is 1 and high is 0.1");
  assert_invalid(draw(uniform, DLRAND_FLOAT16, zero, dlrand_real(1e5)), "finite as a float16");
  assert_invalid(draw(uniform, DLRAND_FLOAT32, dlrand_real(-FLT_MAX), dlrand_real(FLT_MAX)),
                 "high - low");
  assert_invalid(draw(normal, DLRAND_FLOAT32, nan, one), "mean is nan");
  assert_invalid(draw(normal, DLRAND_FLOAT32, zero, dlrand_int(-1)), "std is -1");
  assert_invalid(draw(DLRAND_OP_BERNOULLI, DLRAND_BOOL, dlrand_real(1.5), zero), "p is 1.5");
  assert_invalid(draw(DLRAND_OP_BERNOULLI, DLRAND_BOOL, nan, zero), "p is nan");
  assert_invalid(draw(randint, DLRAND_INT32, one, one), "high is 1; it must be above low");
  assert_invalid(draw(randint, DLRAND_UINT8, zero, dlrand_int(257)), "largest uint8 is 255");
  assert_invalid(draw(randint, DLRAND_UINT64, dlrand_int(-1), one), "low is -1");
  assert_invalid(draw(randint, DLRAND_INT32, zero, dlrand_real(5)), "high is a double");
  const DLTensor pair = TENSOR(((float[]){1, 2}), DLRAND_FLOAT32, 2);
  assert_invalid(draw(normal, DLRAND_FLOAT32, zero, dlrand_tensor(&pair)),
                 "std has shape (2), which does not broadcast to out's (2, 3)");
}

TEST_WITH(null_pointers_and_unknown_fields, NULL, check_untouched) {
  const DLTensor out = TENSOR(memory, DLRAND_UINT32, 4);
  assert_invalid(dlrand_bits(NULL, &KEY, &out, NULL, &error), "context is NULL");
  assert_invalid(dlrand_bits(context, NULL, &out, NULL, &error), "key is NULL");
  assert_invalid(dlrand_bits(context, &KEY, NULL, NULL, &error), "out is NULL");
  assert_int_equal(dlrand_bits(context, &KEY, NULL, NULL, NULL), DLRAND_INVALID_ARGUMENT);
  assert_invalid(bits(out, &(dlrand_options){0}), "options.size is 0");
  assert_invalid(bits(out, OPTIONS(.flags = DLRAND_INCLUSIVE_HIGH)), "do not apply to bits");
  assert_fails(bits(out, OPTIONS(.flags = 1U << 31)), DLRAND_UNSUPPORTED, "0x80000000");
  assert_fails(dlrand_draw(context, 0, &KEY, &out, NULL, 0, NULL, &error), DLRAND_UNSUPPORTED,
               "op 0");
  struct {
    dlrand_options known;
    uint64_t later;
  } longer = {{.size = sizeof longer, .prepare_only = &(uint64_t){0}}, 0};
  assert_ok(bits(out, &longer.known));
  longer.later = 1;
  assert_fails(bits(out, &longer.known), DLRAND_UNSUPPORTED, "options sets a field");
}

TEST_WITH(empty_and_rank_0_tensors_work, NULL, check_untouched) {
  assert_ok(bits(TENSOR(NULL, DLRAND_UINT32, 3, 0, INT64_MAX), NULL));
  assert_ok(bits(TENSOR(memory, DLRAND_UINT32, 0, 4),
                 OPTIONS(.global_shape = LIST(2, 4), .offset = LIST(2, 0), .shard_rank = 2)));
  uint32_t value = 0;
  assert_ok(bits(dlrand_host_tensor(&value, DLRAND_UINT32, 0, NULL), NULL));
  assert_int_equal(value, 0x9ceaf053);
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
