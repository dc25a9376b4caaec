// Running the dlrand command as a user does: by name, from a shell, in a scratch folder.
#pragma once

#include "support/scratch_folder.h"
#include "support/test_list.h"

#include <sys/wait.h>

static char printed[1 << 16]; // Standard output and standard error of the last line run.

// Returns the exit status.
static inline int run(const char *line) {
  char script[4096];
  (void)snprintf(script, sizeof script, "PATH='%s':$PATH; { %s\n} 2>&1", COMMAND_FOLDER, line);
  FILE *pipe = popen(script, "r"); // NOLINT(cert-env33-c): the shell is the point.
  assert_non_null(pipe);
  printed[fread(printed, 1, sizeof printed - 1, pipe)] = '\0';
  const int status = pclose(pipe);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static inline void expect(const char *line, int status, const char *part) {
  const int actual = run(line);
  if (actual != status || !strstr(printed, part))
    fail_msg("%s\nshould exit with %d and print \"%s\", but exited with %d:\n%.900s", line, status,
             part, actual, printed);
}

static inline void expect_output(const char *line, const char *whole) {
  expect(line, 0, "");
  assert_string_equal(printed, whole);
}
