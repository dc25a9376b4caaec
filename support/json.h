// Writing JSON to a stream. Each member of the root, and each object in an array, starts a line, so
// that the output can be read, and searched with grep.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// It starts with only `stream` set. Failures show in the stream's error flag.
typedef struct json_writer {
  FILE *stream;
  int depth;
  char closers[16]; // Of the open objects and arrays.
  bool needs_comma;
} json_writer;

// `name` is the member's, or NULL for the root and for an array's element.
void json_begin_object(json_writer *json, const char *name);
void json_begin_array(json_writer *json, const char *name);

// Closes the innermost object or array.
void json_end(json_writer *json);

// NULL, and a real that is not finite, are written as null. A real has six significant digits.
void json_put_text(json_writer *json, const char *name, const char *text);
void json_put_real(json_writer *json, const char *name, double value);
void json_put_integer(json_writer *json, const char *name, int64_t value);
void json_put_bool(json_writer *json, const char *name, bool value);
