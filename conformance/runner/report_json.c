#include "reports.h"
#include "support/escape.h"

#include <stdlib.h>

// Writes `before`, then a member whose value is the text, or null.
static void write_member(FILE *stream, const char *before, const char *name, const char *text) {
  fprintf(stream, "%s\"%s\": ", before, name);
  if (text)
    print_json_string(stream, text);
  else
    fputs("null", stream);
}

static const char *boolean(bool value) {
  return value ? "true" : "false";
}

static void write_plugin(FILE *stream, const results *found) {
  const claims *stated = &found->stated;
  if (!results_loaded(found)) {
    fputs(",\n  \"plugin\": null,\n  \"device\": null", stream);
    return;
  }
  write_member(stream, ",\n  \"plugin\": {", "name", stated->plugin);
  write_member(stream, ", ", "version", stated->version);
  write_member(stream, ", ", "sha256", *stated->digest ? stated->digest : NULL);
  write_member(stream, "},\n  \"device\": {", "id", dlrand_device_text(stated->device).text);
  write_member(stream, ", ", "name", stated->device_name);
  fprintf(stream, ", \"emulated\": %s}", boolean(claims_emulated(stated)));
}

static void write_pair(FILE *stream, const char *opening, const results *found, pair subject) {
  write_member(stream, opening, "generator", generators[subject.op->generator].name);
  write_member(stream, ", ", "op", subject.op->name);
  write_member(stream, ", ", "dtype", ref_type_name(subject.type));
  write_member(stream, ", ", "support", results_shortfall(found, subject));
}

static void write_next_profile(FILE *stream, const results *found, certify_profile next) {
  write_member(stream, "{", "profile", certify_profile_names[next]);
  fputs(", \"lacks\": [", stream);
  const char *opening = "\n    {";
  for (pair subject = first_pair(PHILOX); subject.op; subject = next_pair(subject)) {
    if (!results_lack(found, next, subject)) continue;
    write_pair(stream, opening, found, subject);
    fputc('}', stream);
    opening = ",\n    {";
  }
  fputs("]}", stream);
}

static void write_profiles(FILE *stream, const results *found) {
  if (!results_cover_every_profile(found)) {
    fputs(",\n  \"earned\": null,\n  \"next\": null", stream);
    return;
  }
  fputs(",\n  \"earned\": [", stream);
  size_t earned = 0;
  for (certify_profile profile = 0; profile < CERTIFY_PROFILE_COUNT; profile++)
    if (results_earn(found, profile))
      fprintf(stream, "%s\"%s\"", earned++ ? ", " : "", certify_profile_names[profile]);
  fputs("],\n  \"next\": ", stream);
  const certify_profile next = results_next_profile(found);
  if (next == CERTIFY_PROFILE_COUNT)
    fputs("null", stream);
  else
    write_next_profile(stream, found, next);
}

static void write_omissions(FILE *stream, const results *found) {
  fputs(",\n  \"untested_pairs\": [", stream);
  const char *opening = "\n    {";
  for (pair subject = first_pair(PHILOX); subject.op; subject = next_pair_of_any(subject)) {
    if (!results_shortfall(found, subject)) continue;
    write_pair(stream, opening, found, subject);
    fprintf(stream, ", \"required\": %s}",
            boolean(results_lack(found, found->options->profile, subject)));
    opening = ",\n    {";
  }
  fputs("],\n  \"no_reference\": [", stream);
  for (size_t i = 0; i < claims_untested_count(&found->stated); i++) {
    if (i) fputs(", ", stream);
    print_json_string(stream, found->stated.untested[i]);
  }
  fputc(']', stream);
}

static void write_case(FILE *stream, const results *found, size_t index) {
  const case_result *result = &found->cases[index];
  write_member(stream, index ? ",\n    {" : "\n    {", "name", found->suite->cases[index].name);
  write_member(stream, ", ", "result", outcome_name(result->kind));
  fprintf(stream, ", \"seconds\": %.4f", result->seconds);
  if (result->message) write_member(stream, ", ", "message", result->message);
  if (is_fault(result->kind)) {
    char *command = results_rerun_command(found, index);
    write_member(stream, ", ", "rerun", command);
    free(command);
  }
  fputc('}', stream);
}

void write_json_report(FILE *stream, const results *found) {
  write_member(stream, "{\n  ", "verdict", results_verdict(found));
  write_member(stream, ",\n  ", "suite_version", DLRAND_VERSION);
  write_member(stream, ",\n  ", "profile", certify_profile_names[found->options->profile]);
  write_member(stream, ",\n  ", "only", found->options->only);
  write_member(stream, ",\n  ", "backend", found->options->backend);
  write_member(stream, ",\n  ", "error", results_loaded(found) ? NULL : found->load_error.text);
  write_plugin(stream, found);
  fprintf(stream, ",\n  \"seconds\": %.3f,\n  \"counts\": {", found->seconds);
  for (outcome kind = 0; kind < OUTCOME_COUNT; kind++)
    fprintf(stream, "%s\"%s\": %zu", kind ? ", " : "", outcome_name(kind), found->counts[kind]);
  fputc('}', stream);
  write_profiles(stream, found);
  write_omissions(stream, found);
  fputs(",\n  \"cases\": [", stream);
  for (size_t i = 0; i < found->suite->count; i++) write_case(stream, found, i);
  fputs("\n  ]\n}\n", stream);
}
