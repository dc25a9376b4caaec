// Whole runs on plugins that are right.
#include "harness/op_table.h"
#include "running.h"
#include "support/test_list.h"

#include <stdlib.h>

// As with no --profile.
static const certify_profile every_profile = CERTIFY_PROFILE_COUNT;

static run run_whole(const char *plugin, certify_profile profile, int status, const char *verdict) {
  run done =
      run_certify((certify_options){.backend = plugin_path(plugin),
                                    .profile = profile == every_profile ? CERTIFY_FULL : profile,
                                    .tries_every_profile = profile == every_profile});
  if (done.status != status) fail_msg("status %d:\n%s%s", done.status, done.out, done.err);
  assert_string_equal(text_of(done.json, "verdict"), verdict);
  assert_int_equal(count_of(&done, "pass") + count_of(&done, "unsupported"),
                   json_array_size(json_object_get(done.json, "cases")));
  assert_string_equal(done.err, "");
  return done;
}

static size_t count_untested_pairs(const run *done, bool required) {
  const json_t *pairs = json_object_get(done->json, "untested_pairs");
  size_t count = 0;
  for (size_t i = 0; i < json_array_size(pairs); i++)
    count += json_is_true(json_object_get(json_array_get(pairs, i), "required")) == required;
  return count;
}

static void assert_profiles(const run *done, const char *earned, const char *next, size_t lacks) {
  char *text = json_dumps(json_object_get(done->json, "earned"), JSON_COMPACT);
  assert_string_equal(text, earned);
  free(text);
  const json_t *aim = json_object_get(done->json, "next");
  assert_string_equal(text_of(aim, "profile"), next);
  assert_int_equal(json_array_size(json_object_get(aim, "lacks")), lacks);
}

// A whole run would spend its time comparing the reference with itself, in the borrowed ops.
TEST(the_right_plugin_meets_full_in_a_few_lines) {
  run done = run_certify((certify_options){
      .backend = plugin_path("right"), .profile = CERTIFY_FULL_0_2, .only = "support"});
  assert_int_equal(done.status, 0);
  assert_int_equal(count_untested_pairs(&done, true), 0);
  assert_int_equal(count_of(&done, "unsupported"), 0);
  assert_contains(done.out, "plugin  scalar " DLRAND_VERSION "\ndevice  cpu:0, Scalar loop\n");
  assert_in_range(strlen(done.out), 1, 300);
  assert_contains(done.junit, "failures=\"0\" errors=\"0\" skipped=\"0\"");
  run_free(&done);
}

TEST(the_base_plugin_passes_base) {
  run done = run_whole("base_only", CERTIFY_BASE, 0, "certified");
  assert_int_equal(count_untested_pairs(&done, true), 0);
  assert_contains(done.out, "  unsupported: uniform float16 bfloat16 float64\n");
  assert_contains(done.out, "  inexact: normal float64\n");
  assert_null(strstr(done.junit, "threefry"));
  assert_contains(done.out, "Certified for the base profile.");
  assert_true(json_is_null(json_object_get(done.json, "earned")));
  run_free(&done);
}

TEST(the_base_plugin_fails_full_for_what_it_lacks) {
  run done = run_whole("base_only", every_profile, 1, "not-certified");
  size_t beyond_base = 0, beyond_full = 0;
  for (pair subject = first_pair(PHILOX); subject.op; subject = next_pair(subject)) {
    const bool in_full = subject.op->code <= 35; // As in release 0.1, for ever.
    beyond_base += in_full && !(subject.op->in_base && is_usual(subject));
    beyond_full += !in_full;
  }
  assert_int_equal(count_untested_pairs(&done, true), beyond_base);
  assert_int_equal(count_untested_pairs(&done, false), beyond_full);
  assert_contains(done.out, "  unsupported, but required: key uint32 uint64\n");
  assert_contains(done.out, "  inexact, but required: normal float64\n");
  assert_contains(done.out, "NOT CERTIFIED for the full profile.");
  assert_contains(done.junit, "failures=\"1\"");
  assert_contains(done.junit, "<property name=\"inexact\" value=\"normal float64\"/>");
  assert_profiles(&done, "[\"base-ftz\",\"base\"]", "full", beyond_base);
  assert_contains(done.out, "Profiles earned: base-ftz, base.\n"
                            "For full it lacks key uint32, key uint64, split uint32, and ");
  assert_contains(done.junit, "<property name=\"earned\" value=\"base\"/>");
  assert_contains(done.junit, "<property name=\"next\" value=\"full\"/>");
  run_free(&done);

  done = run_certify((certify_options){
      .backend = plugin_path("base_only"), .profile = CERTIFY_FULL, .only = "known"});
  assert_int_equal(done.status, 1);
  assert_int_equal(count_untested_pairs(&done, true), beyond_base);
  run_free(&done);

  done = run_certify((certify_options){
      .backend = plugin_path("base_only"), .profile = CERTIFY_FULL_0_2, .only = "known"});
  assert_int_equal(count_untested_pairs(&done, true), beyond_base + beyond_full);
  run_free(&done);
}

TEST(a_flushing_plugin_earns_only_base_ftz) {
  run done = run_whole("flushing", CERTIFY_BASE_FTZ, 0, "certified");
  assert_contains(done.out, "  with subnormals: normal float32\n");
  assert_contains(done.out, "  inexact: normal float16 bfloat16\n");
  assert_contains(done.out, "because the device ran out of memory");
  assert_contains(done.out, "Certified for the base-ftz profile.");
  run_free(&done);

  done = run_whole("flushing", every_profile, 1, "not-certified");
  assert_profiles(&done, "[\"base-ftz\"]", "base", 2);
  assert_contains(done.out, "lacks an exact uniform float32, an exact normal float32.\n");
  assert_null(strstr(done.out, "does more than flush"));
  run_free(&done);
}

TEST(an_ftz_profile_excuses_only_subnormals) {
  run done = run_certify((certify_options){.backend = plugin_path("wrong_beyond_flushing"),
                                           .profile = CERTIFY_BASE_FTZ,
                                           .only = "ops/uniform,ops/normal/float32/usual"});
  assert_int_equal(done.status, 1);
  assert_int_equal(count_of(&done, "fail"), 1);
  assert_contains(text_of(first_case(&done, "fail"), "rerun"),
                  "--profile base-ftz --case ops/normal/float32/usual");
  run_free(&done);

  // An inexact op is no fault in a run that does not ask for such a profile.
  done = run_whole("wrong_beyond_flushing", every_profile, 1, "not-certified");
  assert_profiles(&done, "[]", "base-ftz", 1);
  assert_contains(done.out, "because an inexact op does more than flush subnormals");
  run_free(&done);
}

TEST(either_refusal_will_do_where_both_apply) {
  run done =
      run_certify((certify_options){.backend = plugin_path("unsupported_first"),
                                    .only = "nx/refusal/uniform/float32/origin-past-the-end"});
  if (done.status != 0) fail_msg("%s", done.out);
  run_free(&done);
}

TEST(no_profile_requires_another_generator) {
  certify_options options = {
      .backend = plugin_path("wrong_short_counter"), .profile = CERTIFY_FULL, .only = "xla/layout"};
  run done = run_certify(options);
  assert_int_equal(done.status, 0);
  assert_int_equal(count_untested_pairs(&done, true), 0);
  assert_contains(done.out, "  unsupported: xla/key uint32\n");
  run_free(&done);

  options.only = "nx/growth";
  done = run_certify(options);
  assert_int_equal(count_of(&done, "pass"), 0);
  assert_contains(done.out, "because the plugin lacks the generator");
  run_free(&done);
}

TEST(the_mock_device_passes_as_emulated) {
  run done = run_whole("mock_device", CERTIFY_BASE, 0, "emulated");
  assert_true(json_is_true(json_object_get(json_object_get(done.json, "device"), "emulated")));
  assert_contains(done.out, "Mock device (emulated)");
  assert_contains(done.out, "because the device is not a CPU");
  assert_contains(done.out, "because the device cannot allocate gigabytes at once\n");
  assert_contains(done.out, "because there is no room for hundreds of megabytes\n");
  assert_null(strstr(done.out, "Certified"));
  assert_contains(done.junit, "<property name=\"emulated\" value=\"true\"/>");
  run_free(&done);
}

TEST(a_device_with_room_is_tried_with_it) {
  run done = run_certify((certify_options){.backend = plugin_path("large_device"),
                                           .only = "far/normal,far/split,huge/randint"});
  if (done.status != 0) fail_msg("%s", done.out);
  assert_null(strstr(done.out, "allocate"));
  assert_null(strstr(done.out, "no room"));
  run_free(&done);
}

TEST(a_false_claim_beyond_base_fails_base) {
  run done = run_certify(
      (certify_options){.backend = plugin_path("wrong_modulo_bias"), .profile = CERTIFY_BASE});
  assert_int_equal(done.status, 1);
  assert_contains(text_of(first_case(&done, "fail"), "name"), "/randint/");
  assert_contains(done.out, "By group: support ");
  assert_contains(done.out, "  What `supports` says is what");
  assert_contains(done.out, "NOT CERTIFIED for the base profile.");
  run_free(&done);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
