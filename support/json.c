#include "json.h"

#include "escape.h"

#include <inttypes.h>
#include <math.h>

// Writes all that comes before a value, and returns the stream.
static FILE *start_value(json_writer *json, const char *name, bool is_object) {
  if (json->needs_comma) fputc(',', json->stream);
  if (json->depth == 1 || (json->depth && is_object && !name))
    fprintf(json->stream, "\n%*s", json->depth + 1, "");
  else if (json->needs_comma)
    fputc(' ', json->stream);
  if (name) fprintf(json->stream, "\"%s\": ", name);
  json->needs_comma = true;
  return json->stream;
}

static void begin(json_writer *json, const char *name, const char brackets[2]) {
  fputc(brackets[0], start_value(json, name, brackets[0] == '{'));
  json->closers[json->depth++] = brackets[1];
  json->needs_comma = false;
}

void json_begin_object(json_writer *json, const char *name) {
  begin(json, name, "{}");
}

void json_begin_array(json_writer *json, const char *name) {
  begin(json, name, "[]");
}

void json_end(json_writer *json) {
  json->depth--;
  fprintf(json->stream, json->depth ? "%c" : "\n%c\n", json->closers[json->depth]);
  json->needs_comma = true;
}

void json_put_text(json_writer *json, const char *name, const char *text) {
  FILE *stream = start_value(json, name, false);
  if (text)
    print_json_string(stream, text);
  else
    fputs("null", stream);
}

void json_put_real(json_writer *json, const char *name, double value) {
  if (isfinite(value))
    fprintf(start_value(json, name, false), "%g", value);
  else
    json_put_text(json, name, NULL);
}

void json_put_integer(json_writer *json, const char *name, int64_t value) {
  fprintf(start_value(json, name, false), "%" PRId64, value);
}

void json_put_bool(json_writer *json, const char *name, bool value) {
  fputs(value ? "true" : "false", start_value(json, name, false));
}
