// Reading the outputs that were recorded from other libraries.
#pragma once

#include "fixture.h"

#include <jansson.h>

enum { MOST_AXES = 8 };

static inline const char *text_of(const json_t *object, const char *name) {
  return json_string_value(json_object_get(object, name));
}

// Returns the length.
static inline int read_list(const json_t *list, int64_t *values) {
  assert_true(json_array_size(list) <= MOST_AXES);
  for (size_t i = 0; i < json_array_size(list); i++)
    values[i] = json_integer_value(json_array_get(list, i));
  return (int)json_array_size(list);
}

static inline dlrand_type type_named(const char *name) {
  dlrand_type type = 0;
  while (type < DLRAND_TYPE_COUNT && strcmp(dlrand_type_name(type), name) != 0) type++;
  return type;
}

// Returns the number of bytes.
static inline size_t read_output(const json_t *source, uint8_t *bytes, size_t capacity) {
  const char *hex = text_of(source, "out_hex");
  assert_true(strlen(hex) / 2 <= capacity);
  for (size_t i = 0; hex[2 * i]; i++)
    bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
  return strlen(hex) / 2;
}
