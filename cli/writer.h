// Writing a drawn tensor, a chunk at a time, as text, raw bytes or NumPy's .npy.
#pragma once

#include "parse.h"

#include "support/progress.h"

typedef enum file_format { FORMAT_TEXT, FORMAT_RAW, FORMAT_NPY } file_format;

// A sample is one value, or one key.
typedef struct writer {
  FILE *stream;
  file_format format;
  dlrand_type type;
  const axis_list *shape; // Of the samples.
  const dlrand_key *form; // If the samples are keys, any key of their generator; else NULL.
  int64_t column;
  uint64_t written; // How many samples.
  progress line;
} writer;

// The elements in a sample: 1, or a key's words in the writer's type.
int64_t sample_elements(const writer *out);
size_t sample_bytes(const writer *out);

// The first call writes any header too. Failures show in the stream's error flag.
void write_samples(writer *out, const unsigned char *samples, size_t count);
