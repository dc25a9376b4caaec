// What the libFuzzer programs share.
#pragma once

#include <dlrand.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// libFuzzer keeps the input that ends the program.
#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      printf("%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition);                         \
      (void)fflush(stdout);                                                                        \
      abort();                                                                                     \
    }                                                                                              \
  } while (0)

static inline dlrand_context *lasting_context(void) {
  static dlrand_context *context;
  if (!context) REQUIRE(dlrand_open(NULL, &context, NULL) == DLRAND_OK);
  return context;
}

// A copy with a NUL after it, for the caller to free.
static inline char *as_text(const uint8_t *data, size_t size) {
  char *text = calloc(size + 1, 1);
  REQUIRE(text);
  if (size) memcpy(text, data, size);
  return text;
}

// Whether the call succeeded. If not, it must have given a reason.
static inline bool accepted(dlrand_status status, const dlrand_error *error) {
  REQUIRE(status == DLRAND_OK || (error->status == status && *error->message));
  return status == DLRAND_OK;
}
