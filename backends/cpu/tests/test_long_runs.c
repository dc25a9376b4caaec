// A long dense run has kernels of its own, for some parameters. Whatever they are, it must equal
// the same elements drawn as pieces that are too short for those kernels.
#include "support/test_list.h"

#include <dlrand.h>
#include <dlrand/ops.h>
#include <dlrand/params.h>

enum { LENGTH = 300007, PIECE = 60, GUARD = 1024, MISALIGNMENT = 8 };

static _Alignas(64) char whole[MISALIGNMENT + 8 * LENGTH + GUARD], pieces[sizeof whole];
static dlrand_error error = DLRAND_ERROR_INIT;
static dlrand_context *context;

static void expect_same(const char *generator, uint32_t op, dlrand_type type, dlrand_param first,
                        dlrand_param second) {
  dlrand_key key;
  if (strcmp(generator, "chacha20") == 0)
    key = (dlrand_key){"chacha20", 32, 8, {.u32 = {1, 2, 3, 4, 5, 6, 7, 8}}};
  else
    assert_int_equal(dlrand_make_key(context, generator, 7, &key, &error), DLRAND_OK);
  const dlrand_param params[] = {first, second};
  const uint32_t count = dlrand_describe_op(op)->param_count;
  const int64_t length = LENGTH;
  memset(whole, 0xa5, sizeof whole);
  memset(pieces, 0xa5, sizeof pieces);
  const DLTensor out = dlrand_host_tensor(whole + MISALIGNMENT, type, 1, &length);
  const dlrand_options unchecked = {.size = sizeof unchecked, .check_flags = DLRAND_NO_CHECK};
  assert_int_equal(dlrand_draw(context, op, &key, &out, params, count, &unchecked, &error),
                   DLRAND_OK);
  for (int64_t start = 0; start < length; start += PIECE) {
    const int64_t extent = length - start < PIECE ? length - start : PIECE;
    const DLTensor piece = dlrand_host_tensor(
        pieces + MISALIGNMENT + start * dlrand_element_bytes(&out), type, 1, &extent);
    const dlrand_options shard = {.size = sizeof shard,
                                  .global_shape = &length,
                                  .offset = &start,
                                  .shard_rank = 1,
                                  .check_flags = DLRAND_NO_CHECK};
    assert_int_equal(dlrand_draw(context, op, &key, &piece, params, count, &shard, &error),
                     DLRAND_OK);
  }
  if (memcmp(whole, pieces, sizeof whole) != 0)
    fail_msg("%s's %s differs in %d bits", generator, dlrand_describe_op(op)->name, out.dtype.bits);
}

static const struct {
  dlrand_type type;
  double tiny, huge;
} FLOATS[] = {{DLRAND_FLOAT16, 1e-7, 6e4},
              {DLRAND_BFLOAT16, 1e-40, 3e38},
              {DLRAND_FLOAT32, 1e-44, 3e38},
              {DLRAND_FLOAT64, 1e-323, 1e308}};

// At the last two scales, values must be kept within their range.
TEST(floats_at_every_scale) {
  for (size_t i = 0; i < COUNT(FLOATS); i++) {
    const double scales[] = {1, 2.5, 0, FLOATS[i].tiny, FLOATS[i].huge};
    for (size_t j = 0; j < COUNT(scales); j++) {
      const dlrand_param scale = dlrand_real(scales[j]);
      expect_same("philox", DLRAND_OP_EXPONENTIAL, FLOATS[i].type, scale, scale);
      expect_same("philox", DLRAND_OP_NORMAL, FLOATS[i].type, dlrand_real(j == 1), scale);
    }
  }
}

TEST(bits_uniforms_and_flags) {
  const dlrand_param zero = dlrand_real(0), third = dlrand_real(1.0 / 3);
  expect_same("philox", DLRAND_OP_BITS, DLRAND_UINT32, zero, zero);
  expect_same("philox", DLRAND_OP_BERNOULLI, DLRAND_BOOL, third, third);
  for (size_t i = 0; i < COUNT(FLOATS); i++) {
    expect_same("philox", DLRAND_OP_UNIFORM, FLOATS[i].type, zero, dlrand_real(1));
    expect_same("philox", DLRAND_OP_UNIFORM, FLOATS[i].type, third, dlrand_real(7));
  }
}

TEST(a_bad_element_marks_the_whole_run) {
  float negative = -1;
  const DLTensor tensor = dlrand_host_tensor(&negative, DLRAND_FLOAT32, 0, NULL);
  const dlrand_param bad = dlrand_tensor(&tensor);
  expect_same("philox", DLRAND_OP_EXPONENTIAL, DLRAND_FLOAT32, bad, bad);
  expect_same("philox", DLRAND_OP_NORMAL, DLRAND_FLOAT32, bad, bad);
}

// The last three runs have about 5, 2 and 20,000 redraws.
TEST(integers_with_no_redraws_few_and_many) {
  static const int64_t sizes[] = {1, 1000, 1024, 100000, 130000, 1000000000};
  for (size_t i = 0; i < COUNT(sizes); i++)
    expect_same("philox", DLRAND_OP_RANDINT, DLRAND_INT32, dlrand_int(-5),
                dlrand_int(sizes[i] - 5));
}

TEST(threefry_with_default_and_other_parameters) {
  const dlrand_param zero = dlrand_real(0);
  expect_same("threefry", DLRAND_OP_BITS, DLRAND_UINT32, zero, zero);
  for (int scale = 1; scale <= 2; scale++) {
    expect_same("threefry", DLRAND_OP_UNIFORM, DLRAND_FLOAT32, zero, dlrand_real(scale));
    expect_same("threefry", DLRAND_OP_NORMAL, DLRAND_FLOAT32, zero, dlrand_real(scale));
  }
}

TEST(nx_in_both_halves_at_once) {
  const dlrand_param first = dlrand_real(1.0 / 3), second = dlrand_real(2.5);
  expect_same("nx", DLRAND_OP_UNIFORM, DLRAND_FLOAT32, first, second);
  expect_same("nx", DLRAND_OP_NORMAL, DLRAND_FLOAT32, first, second);
  expect_same("nx", DLRAND_OP_GUMBEL, DLRAND_FLOAT32, first, second);
}

TEST(chacha20_in_the_samplers_that_stream) {
  const dlrand_param zero = dlrand_real(0), third = dlrand_real(1.0 / 3);
  expect_same("chacha20", DLRAND_OP_BITS, DLRAND_UINT32, zero, zero);
  expect_same("chacha20", DLRAND_OP_BERNOULLI, DLRAND_BOOL, third, third);
  expect_same("chacha20", DLRAND_OP_UNIFORM, DLRAND_FLOAT32, zero, third);
  expect_same("chacha20", DLRAND_OP_NORMAL, DLRAND_FLOAT32, zero, third);
}

int main(void) {
  if (dlrand_open(NULL, &context, &error)) return 1;
  const int failed = run_defined_tests(NULL, NULL);
  dlrand_close(context);
  return failed;
}
