// Running the suite on a test plugin, and reading back all that it wrote.
#pragma once

#include "certify.h"
#include "support/testing.h"

#include <jansson.h>

typedef struct run {
  int status;
  char *out, *err, *junit; // Empty if nothing was written.
  json_t *json;            // NULL likewise.
} run;

// The path of a test plugin, such as "wrong_hang". It lasts until the next call.
const char *plugin_path(const char *name);

// The program and the report paths default to the test's own.
run run_certify(certify_options options);
void run_free(run *done);

// A string member of a JSON object; it must be there.
const char *text_of(const json_t *object, const char *member);

// How many cases had that result.
size_t count_of(const run *done, const char *result);

// The first case with that result; there must be one.
const json_t *first_case(const run *done, const char *result);
