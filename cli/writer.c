#include "writer.h"

#include <dlrand.h>
#include <dlrand/values.h>

#include <stdlib.h>

int64_t sample_elements(const writer *out) {
  if (!out->form) return 1;
  return out->form->word_count * out->form->word_bits / dlrand_dtype(out->type).bits;
}

size_t sample_bytes(const writer *out) {
  return (size_t)sample_elements(out) * dlrand_dtype(out->type).bits / 8;
}

// Format version 1.0: a magic string, a length, and a Python literal padded to 64 bytes.
static void write_npy_header(const writer *out) {
  static const char kinds[] = {
      [kDLInt] = 'i', [kDLUInt] = 'u', [kDLFloat] = 'f', [DLRAND_BOOL_CODE] = 'b'};
  static const char magic[8] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0};
  const DLDataType dtype = dlrand_dtype(out->type);
  char text[1024];
  size_t used =
      (size_t)snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                       dtype.bits == 8 ? '|' : '<', kinds[dtype.code], dtype.bits / 8);
  for (int axis = 0; axis < out->shape->rank + (out->form != NULL); axis++)
    used += (size_t)snprintf(text + used, sizeof text - used, "%" PRId64 ",",
                             axis < out->shape->rank ? out->shape->at[axis] : sample_elements(out));
  used += (size_t)snprintf(text + used, sizeof text - used, ")}");
  const size_t before = sizeof magic + sizeof(uint16_t);
  const uint16_t length = (uint16_t)((before + used + 64) / 64 * 64 - before);
  (void)fwrite(magic, sizeof magic, 1, out->stream);
  (void)fwrite(&length, sizeof length, 1, out->stream);
  (void)fprintf(out->stream, "%-*s\n", length - 1, text);
}

// With the fewest digits that read back as the same float64, or float32 for the other types.
static void write_real(FILE *stream, double value, bool wide) {
  char text[40];
  for (int digits = wide ? 15 : 6; digits <= 17; digits++) {
    (void)snprintf(text, sizeof text, "%.*g", digits, value);
    if (wide ? strtod(text, NULL) == value : strtof(text, NULL) == (float)value) break;
  }
  (void)fputs(text, stream);
}

static void write_text(const writer *out, const unsigned char *sample) {
  const DLDataType dtype = dlrand_dtype(out->type);
  if (out->form) {
    dlrand_key key = *out->form;
    memcpy(&key.words, sample, sample_bytes(out));
    char text[DLRAND_KEY_TEXT_SIZE] = "";
    dlrand_key_to_text(&key, text, sizeof text, NULL);
    (void)fputs(text, out->stream);
  } else if (dlrand_type_in(out->type, DLRAND_FLOAT_TYPES)) {
    write_real(out->stream, dlrand_load_real(sample, dtype), dtype.bits == 64);
  } else {
    (void)fputs(dlrand_integer_text(dlrand_load_integer(sample, dtype)).text, out->stream);
  }
}

void write_samples(writer *out, const unsigned char *samples, size_t count) {
  if (!out->written && out->format == FORMAT_NPY) write_npy_header(out);
  out->written += count;
  progress_update(&out->line, out->written, dlrand_product(out->shape->at, out->shape->rank));
  const size_t bytes = sample_bytes(out);
  if (out->format != FORMAT_TEXT) {
    (void)fwrite(samples, bytes, count, out->stream);
    return;
  }
  const int rank = out->shape->rank;
  const int64_t line_length = out->form || rank < 2 ? 1 : out->shape->at[rank - 1];
  for (size_t i = 0; i < count; i++) {
    write_text(out, samples + i * bytes);
    if (++out->column == line_length) out->column = 0;
    (void)fputc(out->column ? ' ' : '\n', out->stream);
  }
}
