// Inexact backends, the determinism check, and the refusal to capture a draw that would repeat.
#include "rng_fixture.h"

static const dlrand_backend *doubtful;
static int warnings;
static char last_warning[sizeof error.message];
static dlrand_rng *read_in_warning;
static float value;

static void note_warning(void *count, const char *message) {
  ++*(int *)count;
  (void)snprintf(last_warning, sizeof last_warning, "%s", message);
  // This would never return if the Rng were still locked.
  if (read_in_warning) assert_ok(dlrand_rng_initial_seed(read_in_warning, &(uint64_t){0}, &error));
}

static int start(void **state) {
  (void)state;
  warnings = 0;
  read_in_warning = NULL;
  const dlrand_config config = {
      .size = sizeof config, .warn = note_warning, .warn_user = &warnings};
  return dlrand_open(&config, &context, &error) ||
         dlrand_open_backend(context, DOUBTFUL_PLUGIN, NULL, &doubtful, &error);
}

static int finish(void **state) {
  dlrand_close_backend(doubtful);
  return close_context(state);
}

static dlrand_status draw(uint32_t op, const dlrand_options *options) {
  const dlrand_key key = dlrand_philox_key(1);
  const DLTensor out = TENSOR(&value, DLRAND_FLOAT32, 1);
  const dlrand_param params[] = {dlrand_real(0), dlrand_real(1)};
  value = 0;
  return dlrand_draw(context, op, options->rng ? NULL : &key, &out, params, 2, options, &error);
}

static void set_mode(int mode) {
  assert_ok(dlrand_set_deterministic_debug_mode(context, mode, &error));
}

static void assert_setting(bool on, bool warn_only, int mode) {
  assert_int_equal(dlrand_are_deterministic_algorithms_enabled(context), on);
  assert_int_equal(dlrand_is_deterministic_algorithms_warn_only_enabled(context), warn_only);
  assert_int_equal(dlrand_get_deterministic_debug_mode(context), mode);
}

TEST_WITH(the_two_ways_to_set_it_agree, start, finish) {
  assert_setting(false, false, 0);
  assert_ok(dlrand_check_key_reuse(context, true, &error));
  for (int i = 0; i < 4; i++) {
    assert_ok(dlrand_use_deterministic_algorithms(context, i & 1, i & 2, &error));
    assert_setting(i & 1, i & 2, (int[]){0, 2, 0, 1}[i]);
  }
  for (int mode = 0; mode < 3; mode++) {
    set_mode(mode);
    assert_setting(mode > 0, mode == 1, mode);
  }
  assert_invalid(dlrand_set_deterministic_debug_mode(context, 3, &error), "mode is 3");
  assert_setting(true, false, 2);
  assert_true(dlrand_is_key_reuse_check_enabled(context));
}

TEST_WITH(an_inexact_op_is_caught, start, finish) {
  static const char message[] = "philox normal to float32, on backend doubtful and device cpu:0, "
                                "is not reproducible: the backend marks it inexact";
  assert_fails(draw(DLRAND_OP_NORMAL, OPTIONS(.backend = doubtful)), DLRAND_NONDETERMINISTIC,
               message);
  assert_contains(error.message, "DLRAND_ALLOW_INEXACT");
  assert_true(value == 0);
  assert_ok(draw(DLRAND_OP_UNIFORM, OPTIONS(.backend = doubtful)));
  const dlrand_options *options = OPTIONS(.backend = doubtful, .check_flags = DLRAND_ALLOW_INEXACT);
  assert_ok(draw(DLRAND_OP_NORMAL, options));
  set_mode(DLRAND_DEBUG_ERROR);
  assert_fails(draw(DLRAND_OP_NORMAL, options), DLRAND_NONDETERMINISTIC, message);
  assert_true(value == 0);
  assert_ok(draw(DLRAND_OP_UNIFORM, options));
  assert_ok(draw(DLRAND_OP_NORMAL, OPTIONS(.backend = NULL)));
  set_mode(DLRAND_DEBUG_WARN);
  assert_ok(draw(DLRAND_OP_UNIFORM, options));
  assert_int_equal(warnings, 0);
  assert_ok(draw(DLRAND_OP_NORMAL, options));
  assert_true(value != 0);
  assert_int_equal(warnings, 1);
  assert_contains(last_warning, message);
}

TEST_WITH(an_unseeded_rng_is_caught, start, finish) {
  dlrand_rng *rng = NULL, *child = NULL;
  assert_ok(dlrand_default_rng(context, NULL, &rng, &error));
  const dlrand_options *options = OPTIONS(.rng = rng);
  assert_ok(draw(DLRAND_OP_NORMAL, options));
  set_mode(DLRAND_DEBUG_ERROR);
  assert_fails(draw(DLRAND_OP_NORMAL, options), DLRAND_NONDETERMINISTIC, "never seeded");
  assert_fails(dlrand_rng_next_key(rng, &(dlrand_key){.word_bits = 0}, &error),
               DLRAND_NONDETERMINISTIC, "never seeded");
  assert_ok(dlrand_rng_spawn(rng, 1, &child, &error));
  assert_fails(draw(DLRAND_OP_NORMAL, OPTIONS(.rng = child)), DLRAND_NONDETERMINISTIC,
               "never seeded");
  dlrand_rng_free(child);
  set_mode(DLRAND_DEBUG_WARN);
  read_in_warning = rng;
  assert_ok(draw(DLRAND_OP_NORMAL, options));
  assert_contains(last_warning, "on backend cpu");
  assert_ok(dlrand_manual_seed(context, NULL, 0, &error));
  assert_ok(draw(DLRAND_OP_NORMAL, options));
  assert_int_equal(warnings, 1);
}

TEST_WITH(a_draw_that_would_repeat_is_not_captured, start, finish) {
  dlrand_rng *rng = seeded(NULL, 1), *twin = seeded(NULL, 1);
  assert_invalid(
      draw(DLRAND_OP_UNIFORM, OPTIONS(.rng = rng, .backend = doubtful, .stream = &value)),
      "draw from a key batch");
  assert_int_equal(next_number(rng), next_number(twin));
  assert_invalid(draw(DLRAND_OP_UNIFORM, OPTIONS(.backend = doubtful, .stream = &value)),
                 "a key in host memory");
  assert_ok(draw(DLRAND_OP_UNIFORM,
                 OPTIONS(.backend = doubtful, .stream = &value, .check_flags = DLRAND_REPLAY)));
  assert_ok(draw(DLRAND_OP_UNIFORM, OPTIONS(.rng = rng, .backend = doubtful)));
  dlrand_rng_free(rng);
  dlrand_rng_free(twin);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
