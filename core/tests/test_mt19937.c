// mt19937 against outputs recorded from PyTorch's CPU generator, and what it refuses.
#include <dlrand/mt19937.h> // First, since the fixture has a global `error`.

#include "recordings.h"
#include "rng_fixture.h"

enum { STATE_BYTES = DLRAND_MT19937_STATE_BYTES, MOST_BYTES = 8192 };

static const dlrand_key KEY = DLRAND_MT19937_ZERO_KEY;
static uint8_t expected[MOST_BYTES], actual[MOST_BYTES];

// One word each.
static void draw_bytes(dlrand_rng *rng, uint8_t *bytes, int64_t count) {
  const DLTensor out = TENSOR(bytes, DLRAND_UINT8, count);
  assert_ok(dlrand_randint(context, NULL, &out, dlrand_int(0), dlrand_int(256), OPTIONS(.rng = rng),
                           &error));
}

static int64_t integer(const json_t *object, const char *name) {
  return json_integer_value(json_object_get(object, name));
}

static dlrand_param real(const json_t *params, const char *name, double fallback) {
  const json_t *value = json_object_get(params, name);
  return dlrand_real(value ? json_number_value(value) : fallback);
}

static dlrand_status replay(const char *op, const json_t *params, dlrand_rng *rng, DLTensor out) {
  const dlrand_options *options =
      OPTIONS(.rng = rng, .flags = integer(params, "inclusive") ? DLRAND_INCLUSIVE_HIGH : 0);
  if (strcmp(op, "mt_rand") == 0)
    return dlrand_uniform(context, NULL, &out, real(params, "low", 0), real(params, "high", 1),
                          options, &error);
  if (strcmp(op, "mt_randn") == 0)
    return dlrand_normal(context, NULL, &out, real(params, "mean", 0), real(params, "std", 1),
                         options, &error);
  if (strcmp(op, "mt_randperm") == 0)
    return dlrand_permutation(context, NULL, &out, dlrand_int(out.shape[0]), options, &error);
  if (strcmp(op, "mt_state") != 0)
    return dlrand_randint(context, NULL, &out, dlrand_int(integer(params, "low")),
                          dlrand_int(integer(params, "high")), options, &error);
  const DLTensor before = TENSOR(actual, DLRAND_FLOAT32, integer(params, "randn_before"));
  assert_ok(dlrand_normal(context, NULL, &before, dlrand_real(0), dlrand_real(1), options, &error));
  return dlrand_rng_get_state(rng, actual, sizeof actual, &error);
}

static void assert_near(size_t offset, DLDataType dtype) {
  const double ours = dlrand_load_real(actual + offset, dtype);
  const double theirs = dlrand_load_real(expected + offset, dtype);
  if (!(fabs(ours - theirs) <= (dtype.bits == 64 ? 1e-14 : 4e-6)))
    fail_msg("%.17g is not PyTorch's %.17g", ours, theirs);
}

static void check_case(const json_t *source) {
  const char *op = text_of(source, "op");
  const json_t *params = json_object_get(source, "params");
  const size_t bytes = read_output(source, expected, sizeof expected);
  const dlrand_type type = type_named(text_of(source, "dtype"));
  const DLTensor out =
      TENSOR(actual, type, json_integer_value(json_array_get(json_object_get(source, "shape"), 0)));

  dlrand_rng *rng = seeded("mt19937", strtoull(text_of(params, "seed"), NULL, 16));
  draw_bytes(rng, actual, integer(params, "skip_words"));
  assert_ok(replay(op, params, rng, out));
  if (strcmp(op, "mt_state") == 0) {
    const size_t cached = offsetof(dlrand_mt19937_state, cached);
    assert_near(cached, dlrand_dtype(DLRAND_FLOAT64));
    memcpy(actual + cached, expected + cached, sizeof(double));
  }
  if (strcmp(op, "mt_randn") == 0)
    for (size_t at = 0; at < bytes; at += out.dtype.bits / 8U) assert_near(at, out.dtype);
  else
    assert_memory_equal(actual, expected, bytes);
  draw_bytes(rng, actual, 1);
  if (json_object_get(source, "next_byte"))
    assert_int_equal(actual[0], integer(source, "next_byte"));
  dlrand_rng_free(rng);
}

static size_t check_file(const char *path) {
  json_t *root = json_load_file(path, 0, NULL);
  const json_t *cases = json_object_get(root, "cases");
  const size_t count = json_array_size(cases);
  for (size_t i = 0; i < count; i++) check_case(json_array_get(cases, i));
  json_decref(root);
  return count;
}

TEST(matches_the_recordings) {
  assert_int_equal(check_file(VECTORS "/mt19937-pytorch-2.14.1.json"), 49);
  assert_int_equal(check_file(VECTORS "/mt19937-pytorch-2.16.0.json"), 30);
}

TEST(strides_change_no_value) {
  const uint32_t ops[] = {DLRAND_OP_UNIFORM, DLRAND_OP_NORMAL, DLRAND_OP_RANDINT,
                          DLRAND_OP_PERMUTATION};
  for (size_t i = 0; i < COUNT(ops); i++) {
    const dlrand_op_info *op = dlrand_describe_op(ops[i]);
    const dlrand_type type = op->types == DLRAND_FLOAT_TYPES ? DLRAND_FLOAT32 : DLRAND_INT32;
    const dlrand_param params[] = {dlrand_int(35), dlrand_int(1000)};
    uint32_t dense[5][7], turned[7][5];
    DLTensor outs[] = {TENSOR(dense, type, 5, 7), TENSOR(&turned[6][0], type, 5, 7)};
    outs[1].strides = LIST(1, -5);
    for (size_t j = 0; j < COUNT(outs); j++) {
      dlrand_rng *rng = seeded("mt19937", 5);
      assert_ok(dlrand_draw(context, op->op, NULL, &outs[j], params, op->param_count,
                            OPTIONS(.rng = rng), &error));
      dlrand_rng_free(rng);
    }
    for (int k = 0; k < 35; k++) assert_int_equal(dense[k / 7][k % 7], turned[6 - k % 7][k / 7]);
  }
}

TEST(refuses_what_pytorch_does_not_do) {
  dlrand_rng *rng = seeded("mt19937", 1);
  assert_ok(dlrand_rng_get_state(rng, expected, STATE_BYTES, &error));
  float values[4] = {0}, one = 1;
  const DLTensor out = TENSOR(values, DLRAND_FLOAT32, 4), indices = TENSOR(values, DLRAND_INT32, 4);
  const DLTensor high = TENSOR(&one, DLRAND_FLOAT32, 1), keys = TENSOR(actual, DLRAND_UINT64, 4, 1);
  const dlrand_param zero = dlrand_real(0), unit = dlrand_real(1);
  const dlrand_options *plain = OPTIONS(.rng = rng);
  assert_fails(dlrand_exponential(context, NULL, &out, unit, plain, &error), DLRAND_UNSUPPORTED,
               "mt19937 has no exponential");
  assert_fails(dlrand_uniform(context, NULL, &out, zero, dlrand_tensor(&high), plain, &error),
               DLRAND_UNSUPPORTED, "no tensor parameters");
  assert_fails(dlrand_uniform(
                   context, NULL, &out, zero, unit,
                   OPTIONS(.rng = rng, .shard_rank = 1, .global_shape = LIST(5), .offset = LIST(0)),
                   &error),
               DLRAND_UNSUPPORTED, "no shards");
  assert_fails(dlrand_uniform(context, &KEY, &out, zero, unit, OPTIONS(.key_batch = &keys), &error),
               DLRAND_UNSUPPORTED, "no key batches");
  assert_fails(dlrand_permutation(context, NULL, &indices, dlrand_int(5), plain, &error),
               DLRAND_UNSUPPORTED, "no part of a permutation");
  assert_fails(dlrand_permutation(context, NULL, &indices, dlrand_int(214748364), plain, &error),
               DLRAND_UNSUPPORTED, "214748364 items");
  assert_fails(dlrand_rng_spawn(rng, 1, &(dlrand_rng *){NULL}, &error), DLRAND_UNSUPPORTED,
               "no spawn");
  assert_invalid(dlrand_uniform(context, &KEY, &out, zero, unit, NULL, &error), "state is NULL");
  assert_invalid(dlrand_normal(context, NULL, &out, zero, dlrand_real(-1), plain, &error),
                 "std is -1");
  assert_memory_equal(values, (float[4]){0}, sizeof values);
  assert_ok(dlrand_rng_get_state(rng, actual, STATE_BYTES, &error));
  assert_memory_equal(actual, expected, STATE_BYTES);
  dlrand_rng_free(rng);
}

TEST(refuses_a_damaged_state) {
  static const struct {
    size_t offset;
    uint16_t value;
    const char *cause;
  } faults[] = {{8, 0, "position"},       {8, 625, "position"}, {8, 623, "position"},
                {16, 700, "position"},    {12, 0, "seeded"},    {28, 1, "below 2^32"},
                {5030, 0x7ff8, "cached"}, {5040, 2, "cached"}};
  dlrand_rng *rng = seeded("mt19937", 1);
  draw_bytes(rng, actual, 10);
  assert_ok(dlrand_rng_get_state(rng, expected, STATE_BYTES, &error));
  uint8_t *damaged = actual + 1, before[STATE_BYTES];
  const DLTensor tensor = TENSOR(damaged, DLRAND_UINT8, STATE_BYTES);
  for (size_t i = 0; i < COUNT(faults); i++) {
    memcpy(damaged, expected, STATE_BYTES);
    memcpy(damaged + faults[i].offset, &faults[i].value, sizeof faults[i].value);
    memcpy(before, damaged, STATE_BYTES);
    float value = 7;
    const DLTensor out = TENSOR(&value, DLRAND_FLOAT32, 1);
    assert_invalid(dlrand_uniform(context, &KEY, &out, dlrand_real(0), dlrand_real(1),
                                  OPTIONS(.state = &tensor), &error),
                   faults[i].cause);
    assert_true(value == 7);
    assert_memory_equal(damaged, before, STATE_BYTES);
    assert_invalid(dlrand_rng_set_state(rng, damaged, STATE_BYTES, &error), faults[i].cause);
  }
  assert_invalid(dlrand_rng_set_state(rng, expected, STATE_BYTES - 8, &error), "has 5056 bytes");
  assert_ok(dlrand_rng_get_state(rng, actual, STATE_BYTES, &error));
  assert_memory_equal(actual, expected, STATE_BYTES);
  dlrand_rng_free(rng);
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
