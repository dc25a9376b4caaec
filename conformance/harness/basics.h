// Small things that the whole suite uses.
#ifndef DLRAND_CONFORMANCE_BASICS_H
#define DLRAND_CONFORMANCE_BASICS_H

#include <stdbool.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

// Why a case failed. It starts empty, and what does not fit is cut off.
typedef struct failure {
  char text[2048];
} failure;

// Appends to the text and returns false, so that a check can end with `return failed(...)`.
__attribute__((format(printf, 2, 3))) bool failed(failure *why, const char *format, ...);

// As realloc, but it ends the process with a message if there is no memory.
__attribute__((returns_nonnull)) void *must_reallocate(void *memory, size_t bytes);

#endif
