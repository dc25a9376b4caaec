// With a disposable output the checks may follow the draw. The call still gives the same values or
// the same error, and a refusal changes nothing else.
#include "fixture.h"

#include <dlrand/ops.h>

#include <math.h>

// Enough for three threads.
enum { ROWS = 389, COLUMNS = 2051, ALL = ROWS * COLUMNS, FEW_ROWS = 3 };

static const dlrand_key KEY = {"philox", 64, 2, {{42}}};

static double doubles[ALL], kept[ALL], disposed[ALL];
static float floats[ALL];

static int open_with_threads(void **state) {
  (void)state;
  return dlrand_open(&(dlrand_config){.size = sizeof(dlrand_config), .max_threads = 3}, &context,
                     &error);
}

static void put(int64_t place, double value) {
  doubles[place] = value;
  floats[place] = (float)value;
}

static void fill_parameters(void) {
  for (int64_t i = 0; i < ALL; i++) put(i, 0.5 + (double)(i % 7) / 16);
}

// Draws both ways, into outputs like `out`, and returns the status.
static dlrand_status draw_alike(uint32_t op, const dlrand_key *key, DLTensor out,
                                const dlrand_param *params, dlrand_options options) {
  const size_t bytes = dlrand_element_count(&out) * (size_t)dlrand_element_bytes(&out);
  const uint32_t count = dlrand_describe_op(op)->param_count;
  dlrand_error expected = DLRAND_ERROR_INIT;
  memset(disposed, 0x55, bytes);
  out.data = memset(kept, 0x55, bytes);
  const dlrand_status status =
      dlrand_draw(context, op, key, &out, params, count, &options, &expected);
  if (status != DLRAND_OK) assert_true(memcmp(kept, disposed, bytes) == 0);
  out.data = disposed;
  options.check_flags |= DLRAND_DISPOSABLE_OUTPUT;
  assert_int_equal(dlrand_draw(context, op, key, &out, params, count, &options, &error), status);
  if (status == DLRAND_OK)
    assert_true(memcmp(kept, disposed, bytes) == 0);
  else
    assert_string_equal(error.message, expected.message);
  return status;
}

TEST(a_bad_element_is_named_in_any_piece_on_any_thread) {
  static uint64_t words[ROWS][2];
  const DLTensor keys = TENSOR(words, DLRAND_UINT64, ROWS, 2);
  const dlrand_options ways[] = {
      *OPTIONS(.flags = 0), *OPTIONS(.key_batch = &keys),
      *OPTIONS(.shard_rank = 2, .global_shape = LIST(999, 9999), .offset = LIST(5, 1))};
  const DLTensor out = TENSOR(NULL, DLRAND_FLOAT32, ROWS, COLUMNS),
                 stds[] = {TENSOR(floats, DLRAND_FLOAT32, ROWS, COLUMNS),
                           TENSOR(doubles, DLRAND_FLOAT64, ROWS, COLUMNS)};
  const int64_t places[] = {0, ALL / 2, ALL - 1};
  const double bad[] = {-1e-40, NAN, 3e38}; // The last one is drawn with no marker.
  fill_parameters();
  for (size_t way = 0; way < COUNT(ways); way++)
    for (size_t width = 0; width < COUNT(stds); width++) {
      const dlrand_param params[] = {dlrand_real(3), dlrand_tensor(&stds[width])};
      assert_ok(draw_alike(DLRAND_OP_NORMAL, &KEY, out, params, ways[way]));
      for (size_t i = 0; i < COUNT(places); i++) {
        put(places[i], bad[(i + way) % COUNT(bad)]);
        assert_invalid(draw_alike(DLRAND_OP_NORMAL, &KEY, out, params, ways[way]),
                       dlrand_list_text(LIST(places[i] / COLUMNS, places[i] % COLUMNS), 2).text);
        assert_memory_not_equal(disposed, kept, 64); // So it did draw first.
        put(places[i], 1);
      }
    }
}

// Each parameter of each op is a tensor in turn. Some samplers measure it, and some do not.
TEST(every_op_and_generator_answers_as_with_a_kept_output) {
  static const dlrand_key keys[] = {
      {"philox", 64, 2, {{42}}}, {"threefry", 32, 2, {{42}}}, {"nx", 32, 2, {{42}}}};
  static const double odd[] = {0.5, 0, -1, 1e300};
  const DLTensor tensor = TENSOR(doubles, DLRAND_FLOAT64, FEW_ROWS, COLUMNS);
  int passes = 0, refusals = 0;
  fill_parameters();
  for (uint32_t code = DLRAND_OP_UNIFORM; code < DLRAND_CODE_END; code++) {
    const dlrand_op_info *op = dlrand_describe_op(code);
    const DLTensor out = TENSOR(NULL, op->default_type, FEW_ROWS, COLUMNS);
    for (uint32_t round = 0; round < op->param_count * COUNT(keys) * COUNT(odd); round++) {
      const size_t varied = round / COUNT(keys) / COUNT(odd);
      dlrand_param params[DLRAND_MAX_PARAMS];
      for (size_t i = 0; i < op->param_count; i++)
        params[i] = i == varied ? dlrand_tensor(&tensor) : dlrand_int(i > varied);
      doubles[COLUMNS + 9] = odd[round % COUNT(odd)];
      const dlrand_key *key = &keys[round / COUNT(odd) % COUNT(keys)];
      const bool passed = draw_alike(code, key, out, params, *OPTIONS(.flags = 0)) == DLRAND_OK;
      passes += passed;
      refusals += !passed && strstr(error.message, "at index (1, 9)");
    }
  }
  assert_in_range(passes, 100, 1000);
  assert_in_range(refusals, 100, 1000);
}

TEST(a_parameter_that_is_the_output_is_checked_first) {
  const DLTensor std = TENSOR(doubles, DLRAND_FLOAT64, FEW_ROWS, COLUMNS);
  const dlrand_options *options = OPTIONS(.check_flags = DLRAND_DISPOSABLE_OUTPUT);
  fill_parameters();
  doubles[7] = -2;
  assert_invalid(
      dlrand_normal(context, &KEY, &std, dlrand_int(0), dlrand_tensor(&std), options, &error),
      "at index (0, 7), std is -2");
}

TEST(a_refusal_uses_no_key_and_advances_no_rng) {
  const DLTensor out = TENSOR(disposed, DLRAND_FLOAT64, FEW_ROWS, COLUMNS),
                 tensor = TENSOR(doubles, DLRAND_FLOAT64, FEW_ROWS, COLUMNS);
  const dlrand_param zero = dlrand_int(0), std = dlrand_tensor(&tensor);
  dlrand_options options = *OPTIONS(.check_flags = DLRAND_DISPOSABLE_OUTPUT);
  fill_parameters();
  assert_ok(dlrand_check_key_reuse(context, true, &error));
  doubles[7] = -2;
  assert_invalid(dlrand_normal(context, &KEY, &out, zero, std, &options, &error), "std is -2");
  doubles[7] = 2;
  assert_ok(dlrand_normal(context, &KEY, &out, zero, std, &options, &error));
  assert_fails(dlrand_normal(context, &KEY, &out, zero, std, &options, &error), DLRAND_KEY_REUSED,
               "used twice");
  assert_ok(dlrand_check_key_reuse(context, false, &error));

  static const char *const generators[] = {"philox", "threefry"};
  for (size_t i = 0; i < COUNT(generators); i++) {
    assert_ok(dlrand_rng_create(context, generators[i], &(uint64_t){1}, &options.rng, &error));
    assert_ok(dlrand_normal(context, NULL, &out, zero, std, &options, &error));
    memcpy(kept, disposed, sizeof(double[FEW_ROWS][COLUMNS]));
    assert_ok(dlrand_rng_seed(options.rng, 1, &error));
    doubles[7] = -2;
    assert_invalid(dlrand_normal(context, NULL, &out, zero, std, &options, &error), "std is -2");
    doubles[7] = 2;
    assert_ok(dlrand_normal(context, NULL, &out, zero, std, &options, &error));
    assert_memory_equal(disposed, kept, sizeof(double[FEW_ROWS][COLUMNS]));
    dlrand_rng_free(options.rng);
  }
}

int main(void) {
  return run_defined_tests(open_with_threads, close_context);
}
