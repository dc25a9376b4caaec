#include "running.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *plugin_path(const char *name) {
  static char path[PATH_MAX];
  (void)snprintf(path, sizeof path, PLUGIN_FOLDER "/libdlrand_%s.so", name);
  return path;
}

// Reads the file, if there is one, and removes it.
static char *take_file(const char *path) {
  char *text = NULL;
  size_t capacity = 0;
  FILE *file = fopen(path, "r");
  const bool has_text = file && getdelim(&text, &capacity, '\0', file) > 0;
  if (file) fclose(file);
  (void)unlink(path);
  if (has_text) return text;
  free(text);
  return strdup("");
}

// Returns a copy of what the descriptor was.
static int redirect(int descriptor, const char *path) {
  const int saved = dup(descriptor);
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  assert_int_equal(dup2(fileno(file), descriptor), descriptor);
  fclose(file);
  return saved;
}

static void restore(int descriptor, int saved) {
  assert_int_equal(dup2(saved, descriptor), descriptor);
  (void)close(saved);
}

run run_certify(certify_options options) {
  enum { OUT, ERR, JSON, JUNIT, FILE_COUNT };
  char folder[] = PLUGIN_FOLDER "/reports-XXXXXX", paths[FILE_COUNT][sizeof folder + 16];
  assert_non_null(mkdtemp(folder));
  for (int i = 0; i < FILE_COUNT; i++)
    (void)snprintf(paths[i], sizeof paths[i], "%s/%d", folder, i);
  if (!options.program) options.program = "dlrand";
  if (!options.json_path) options.json_path = paths[JSON];
  if (!options.junit_path) options.junit_path = paths[JUNIT];

  fflush(NULL);
  const int out = redirect(STDOUT_FILENO, paths[OUT]), err = redirect(STDERR_FILENO, paths[ERR]);
  run done = {.status = certify(&options)};
  fflush(NULL);
  restore(STDOUT_FILENO, out);
  restore(STDERR_FILENO, err);

  done.out = take_file(paths[OUT]);
  done.err = take_file(paths[ERR]);
  done.junit = take_file(paths[JUNIT]);
  char *json = take_file(paths[JSON]);
  json_error_t error;
  done.json = json_loads(json, JSON_REJECT_DUPLICATES, &error);
  if (*json && !done.json)
    fail_msg("the JSON report is malformed at line %d: %s", error.line, error.text);
  free(json);
  assert_int_equal(rmdir(folder), 0);
  return done;
}

void run_free(run *done) {
  free(done->out);
  free(done->err);
  free(done->junit);
  json_decref(done->json);
}

const char *text_of(const json_t *object, const char *member) {
  const char *text = json_string_value(json_object_get(object, member));
  if (!text) fail_msg("the report has no string \"%s\"", member);
  return text;
}

size_t count_of(const run *done, const char *result) {
  const json_t *count = json_object_get(json_object_get(done->json, "counts"), result);
  assert_true(json_is_integer(count));
  return (size_t)json_integer_value(count);
}

const json_t *first_case(const run *done, const char *result) {
  const json_t *cases = json_object_get(done->json, "cases");
  for (size_t i = 0; i < json_array_size(cases); i++)
    if (strcmp(text_of(json_array_get(cases, i), "result"), result) == 0)
      return json_array_get(cases, i);
  fail_msg("no case has the result %s in:\n%s%s", result, done->out, done->err);
  return NULL;
}
