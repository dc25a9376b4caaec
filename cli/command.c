#include "command.h"

#include "support/escape.h"
#include "support/output_file.h"

#include <stdarg.h>
#include <string.h>

bool complain(const char *format, ...) {
  char message[2048];
  va_list values;
  va_start(values, format);
  (void)vsnprintf(message, sizeof message, format, values);
  va_end(values);
  (void)fputs("dlrand: ", stderr);
  print_terminal_text(stderr, message);
  (void)fputc('\n', stderr);
  return false;
}

int report_error(const dlrand_error *error) {
  // A message may end with the library's flag that lifts the refusal.
  const char *message = error->message, *flag = strstr(message, "check=False");
  const char *own = flag ? "--no-check" : "--allow-inexact";
  if (!flag) flag = strstr(message, "allow_inexact=True");
  complain("%.*s%s", (int)(flag ? (size_t)(flag - message) : strlen(message)), message,
           flag ? own : "");
  return error->status == DLRAND_INVALID_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}

int finish_output(int status) {
  output_file standard;
  return output_open(&standard, NULL) && output_commit(&standard) ? status : EXIT_FAILED;
}

// Moves `*word` on if the value is a word of its own.
static bool read_option(char ***word, const option *options) {
  const char *text = **word;
  const size_t length = strcspn(text, "=");
  const option *found = options;
  while (found->name && (strncmp(found->name, text, length) != 0 || found->name[length])) found++;
  if (!found->name)
    return complain("there is no option \"%.*s\" here; --help lists them", (int)length, text);
  if (*found->value) return complain("%s is given twice", found->name);
  if (found->is_switch && text[length]) return complain("%s takes no value", found->name);
  if (found->is_switch)
    *found->value = found->name;
  else if (text[length])
    *found->value = text + length + 1;
  else if ((*word)[1] && strncmp((*word)[1], "--", 2) != 0)
    *found->value = *++*word;
  else
    return complain("%s needs a value", found->name);
  return true;
}

bool read_options(command_line *given, const option *options, int most_operands) {
  for (char **word = given->words; *word; word++) {
    if (**word == '-') {
      if (!read_option(&word, options)) return false;
    } else if (given->operand_count < most_operands) {
      given->operands[given->operand_count++] = *word;
    } else {
      return complain("unexpected argument \"%s\"; --help shows the usage", *word);
    }
  }
  return true;
}
