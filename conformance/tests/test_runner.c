// Choosing cases, surviving plugins, and what the reports say.
#include "running.h"
#include "support/test_list.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static run run_only(const char *plugin, const char *only) {
  return run_certify(
      (certify_options){.backend = plugin_path(plugin), .profile = CERTIFY_FULL, .only = only});
}

static void assert_no_child_is_left(void) {
  assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
  assert_int_equal(errno, ECHILD);
}

TEST(listing_needs_no_plugin) {
  run done = run_certify(
      (certify_options){.backend = "absent", .only = "growth/bits/", .list_only = true});
  assert_int_equal(done.status, 0);
  assert_string_equal(done.out,
                      "growth/bits/uint32/one-more-field\ngrowth/bits/uint32/largest-request\n");
  assert_null(done.json);
  run_free(&done);
}

TEST(a_name_must_end_at_a_slash) {
  static const char *const names[] = {"", "/", "lay", "ops/bit", "nothing", "ops,", "ops,nothing"};
  for (size_t i = 0; i < COUNT(names); i++) {
    run done = run_only("right", names[i]);
    assert_int_equal(done.status, 2);
    assert_contains(done.err, "no case or group");
    run_free(&done);
  }
}

TEST(several_names_pick_their_cases_once) {
  run done = run_certify((certify_options){
      .only = "xla/growth/bits/uint32/one-more-field,device/load,device/load", .list_only = true});
  assert_string_equal(done.out, "device/load\nxla/growth/bits/uint32/one-more-field\n");
  run_free(&done);
}

TEST(fail_fast_stops_at_the_first_fault) {
  run done = run_certify(
      (certify_options){.backend = plugin_path("wrong_nine_rounds"), .fail_fast = true});
  assert_int_equal(done.status, 1);
  assert_int_equal(count_of(&done, "fail"), 1);
  assert_contains(text_of(first_case(&done, "not-run"), "message"), "its first fault");
  assert_no_child_is_left();
  run_free(&done);
}

// As `ulimit -v` would have it.
TEST(far_cases_are_unsupported_without_room_for_addresses) {
  char text[32] = "";
  FILE *usage = fopen("/proc/self/statm", "r");
  assert_non_null(fgets(text, sizeof text, usage));
  fclose(usage);
  const unsigned long pages = strtoul(text, NULL, 10);
  struct rlimit before;
  assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
  const rlim_t room = pages * (rlim_t)getpagesize() + ((rlim_t)1 << 30);
  assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){room, before.rlim_max}), 0);
  run done = run_only("right", "far/bits/uint32/output-2-32-bytes,growth/bits");
  assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
  assert_int_equal(done.status, 0);
  assert_int_equal(count_of(&done, "pass"), 2);
  assert_contains(done.out, "because the process cannot map gigabytes at once\n");
  run_free(&done);
}

TEST(chosen_cases_are_no_certificate) {
  run done = run_only("right", "layout/bits/uint32/empty");
  assert_int_equal(done.status, 0);
  assert_int_equal(count_of(&done, "pass"), 1);
  assert_string_equal(text_of(done.json, "verdict"), "passed");
  assert_contains(done.out, "no certificate");
  assert_null(dlopen(plugin_path("right"), RTLD_NOW | RTLD_NOLOAD));
  assert_no_child_is_left();
  run_free(&done);
}

TEST(a_case_that_cannot_run_is_no_pass) {
  run done = run_only("mock_device", "layout/bits/uint32/offset-1");
  assert_int_equal(done.status, 1);
  assert_int_equal(count_of(&done, "unsupported"), 1);
  run_free(&done);
}

static void assert_does_not_open(const char *backend, double timeout, const char *cause) {
  run done = run_certify((certify_options){.backend = backend, .timeout_seconds = timeout});
  assert_int_equal(done.status, 1);
  assert_string_equal(done.out, "");
  assert_contains(done.err, cause);
  assert_string_equal(strchr(done.err, '\n'), "\n");
  assert_contains(text_of(done.json, "error"), cause);
  assert_string_equal(text_of(done.json, "verdict"), "not-certified");
  assert_contains(done.junit, "failures=\"1\"");
  assert_no_child_is_left();
  run_free(&done);
}

TEST(a_plugin_that_does_not_open_gets_one_message) {
  assert_does_not_open("absent", 0, "no plugin named");
  assert_does_not_open(plugin_path("no_device"), 0, "the driver is not installed");
  assert_does_not_open(PLUGIN_FOLDER "/libdlrand_right.so:3", 0, "there is no device 3");
  assert_does_not_open(plugin_path("wrong_hang_on_open"), 0.3, "no answer within 0.3 s");
}

TEST(a_new_worker_goes_on_after_a_crash) {
  run done = run_only("wrong_crash", "layout/bits/uint32");
  const json_t *cases = json_object_get(done.json, "cases");
  assert_int_equal(count_of(&done, "crash"), 4);
  assert_int_equal(count_of(&done, "pass"), json_array_size(cases) - 4);
  assert_string_equal(text_of(json_array_get(cases, json_array_size(cases) - 1), "result"), "pass");
  assert_contains(done.junit, "<error type=\"crash\"");
  run_free(&done);
}

TEST(repeated_crashes_stop_the_run) {
  run done = run_only("wrong_crash", "layout");
  assert_int_equal(count_of(&done, "crash"), 20);
  assert_contains(text_of(first_case(&done, "not-run"), "message"), "repeated crashes");
  run_free(&done);
}

TEST(repeated_hangs_stop_the_run) {
  run done = run_certify(
      (certify_options){.backend = plugin_path("wrong_hang_always"), .timeout_seconds = 1});
  assert_int_equal(done.status, 1);
  assert_int_equal(count_of(&done, "hang"), 3);
  assert_int_equal(count_of(&done, "not-run"),
                   json_array_size(json_object_get(done.json, "cases")) - 3);
  assert_contains(done.out, "because the run stopped after repeated hangs");
  assert_no_child_is_left();
  run_free(&done);
}

TEST(a_worker_dies_with_its_parent) {
  assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1),
                   0); // The orphan then becomes ours to wait for.
  fflush(NULL);
  const pid_t parent = fork();
  assert_true(parent >= 0);
  if (parent == 0) {
    (void)alarm(2);
    _exit(certify(
        &(certify_options){.program = "dlrand", .backend = plugin_path("wrong_hang_on_open")}));
  }
  int status = 0;
  assert_int_equal(waitpid(parent, &status, 0), parent);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM);
  assert_true(wait(&status) > 0);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 0), 0);
}

TEST(a_failure_gives_the_values_and_a_quoted_rerun) {
  assert_int_equal(setenv("DLRAND_CPU_ISA", "scalar", 1), 0);
  assert_int_equal(setenv("DLRAND_NUM_THREADS", "2", 1), 0);
  assert_int_equal(setenv("DLRAND_PLUGIN_PATH", "/it's $HOME:" PLUGIN_FOLDER, 1), 0);
  run done = run_certify((certify_options){.program = "my tools/dlrand",
                                           .backend = "wrong_nine_rounds:0",
                                           .profile = CERTIFY_FULL,
                                           .only = "known/bits/uint32/random123-pi"});
  const char *rerun =
      "DLRAND_CPU_ISA=scalar DLRAND_NUM_THREADS=2 DLRAND_PLUGIN_PATH='/it'\\''s "
      "$HOME:" PLUGIN_FOLDER
      "' 'my tools/dlrand' certify wrong_nine_rounds:0 --case known/bits/uint32/random123-pi";
  assert_string_equal(text_of(first_case(&done, "fail"), "rerun"), rerun);
  assert_contains(done.out, rerun);
  assert_contains(done.out,
                  "first wrong element is (0), logical index 0: expected 0xd16cfe09, got 0x");
  assert_contains(done.junit, "<failure type=\"fail\" message=\"first wrong element");
  run_free(&done);
  assert_int_equal(unsetenv("DLRAND_CPU_ISA") | unsetenv("DLRAND_NUM_THREADS") |
                       unsetenv("DLRAND_PLUGIN_PATH"),
                   0);
}

TEST(printing_cannot_forge_a_report) {
  run done = run_only("wrong_print", "layout/bits/uint32/empty");
  assert_int_equal(done.status, 1);
  assert_null(strstr(done.out, "\nCertified"));
  assert_null(strchr(done.out, '\033'));
  assert_string_equal(done.err, "");
  run_free(&done);
}

TEST(names_stay_text_and_unknown_offers_are_listed) {
  run done = run_only("newer", "growth");
  assert_int_equal(done.status, 0);
  assert_string_equal(text_of(json_object_get(done.json, "device"), "name"),
                      "<b>\"A\" & B\\</b>\033[31m\n\xef\xbf\xbd");
  assert_null(strpbrk(done.out, "\033\xff"));
  assert_null(strpbrk(done.junit, "\033\xff"));
  assert_null(strstr(done.junit, "<b>"));
  assert_null(strstr(done.junit, "<!--"));
  const json_t *unknown = json_object_get(done.json, "no_reference");
  assert_int_equal(json_array_size(unknown), 2);
  assert_string_equal(json_string_value(json_array_get(unknown, 0)), "generator future");
  assert_contains(done.out, "no reference: op 60000\n");
  assert_contains(done.junit, "name=\"no_reference\" value=\"generator future\"");
  run_free(&done);
}

TEST(reports_have_the_digest_of_the_file) {
  char command[1024], digest[65] = "";
  (void)snprintf(command, sizeof command, "sha256sum <'%s'", plugin_path("right"));
  FILE *output = popen(command, "r"); // NOLINT(cert-env33-c): another program's SHA-256 is wanted.
  assert_non_null(fgets(digest, sizeof digest, output));
  assert_int_equal(pclose(output), 0);
  run done = run_only("right", "growth");
  assert_string_equal(text_of(json_object_get(done.json, "plugin"), "sha256"), digest);
  assert_contains(done.out, digest);
  assert_contains(done.junit, digest);
  run_free(&done);
}

TEST(a_report_on_standard_output_is_alone_there) {
  run done = run_certify(
      (certify_options){.backend = plugin_path("right"), .only = "growth", .json_path = "-"});
  done.json = json_loads(done.out, 0, NULL);
  assert_string_equal(text_of(done.json, "verdict"), "passed");
  assert_contains(done.err, "no certificate");
  run_free(&done);
}

TEST(an_unwritable_report_fails_before_the_run) {
  run done = run_certify((certify_options){.backend = plugin_path("right"),
                                           .junit_path = PLUGIN_FOLDER "/absent/report.xml"});
  assert_int_equal(done.status, 1);
  assert_string_equal(done.out, "");
  assert_contains(done.err, "cannot write");
  assert_null(done.json);
  run_free(&done);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
