#include "escape.h"

#include <stdarg.h>
#include <stdint.h>

enum { REPLACEMENT = 0xfffd };

typedef struct character {
  uint32_t code;
  const char *bytes;
  int length;
} character;

static const character REPLACED = {REPLACEMENT, "\xef\xbf\xbd", 3};

static character next_character(const char **text) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const char *start = (*text)++;
  const unsigned char lead = (unsigned char)*start;
  if (lead < 0x80) return (character){lead, start, 1};
  if (lead < 0xc0 || lead > 0xf4) return REPLACED;
  const int length = 2 + (lead >= 0xe0) + (lead >= 0xf0);
  uint32_t code = lead & 0x7fU >> length;
  for (int i = 1; i < length; i++, (*text)++) {
    if ((**text & 0xc0) != 0x80) return REPLACED;
    code = code << 6 | (**text & 0x3f);
  }
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least[length] || code > 0x10ffff || surrogate || code == 0xfffe || code == 0xffff)
    return REPLACED;
  return (character){code, start, length};
}

static bool is_control(character c) {
  return c.code < 0x20 || (c.code >= 0x7f && c.code < 0xa0);
}

static void print_visible(FILE *stream, character c) {
  if (is_control(c)) c = REPLACED;
  (void)fwrite(c.bytes, 1, (size_t)c.length, stream);
}

void print_json_string(FILE *stream, const char *text) {
  (void)fputc('"', stream);
  while (*text) {
    const character c = next_character(&text);
    if (c.code == '"' || c.code == '\\') (void)fputc('\\', stream);
    if (is_control(c))
      (void)fprintf(stream, "\\u%04x", c.code);
    else
      print_visible(stream, c);
  }
  (void)fputc('"', stream);
}

void print_xml_text(FILE *stream, const char *before, const char *text, const char *after) {
  (void)fputs(before, stream);
  while (*text) {
    const character c = next_character(&text);
    switch (c.code) {
      case '<':
      case '>':
      case '&':
      case '"':
      case '\'':
      case '\n':
      case '\t': (void)fprintf(stream, "&#%u;", c.code); break;
      default: print_visible(stream, c);
    }
  }
  (void)fputs(after, stream);
}

void print_terminal_text(FILE *stream, const char *before, const char *text, const char *after) {
  (void)fputs(before, stream);
  while (*text) {
    const character c = next_character(&text);
    print_visible(stream, c.code == '\n' || c.code == '\t' ? (character){' ', " ", 1} : c);
  }
  (void)fputs(after, stream);
}

bool complain(const char *format, ...) {
  char message[2048];
  va_list values;
  va_start(values, format);
  (void)vsnprintf(message, sizeof message, format, values);
  va_end(values);
  print_terminal_text(stderr, "dlrand: ", message, "\n");
  return false;
}
