#include "options.h"

#include "escape.h"

#include <getopt.h>
#include <string.h>

// What getopt_long returns for an operand, and for an option whose value is missing.
enum { OPERAND = 1, NO_VALUE = ':' };

static bool add_operand(command_line *given, const char *word, int most) {
  if (given->operand_count == most)
    return complain("unexpected argument \"%s\"; --help shows the usage", word);
  given->operands[given->operand_count++] = word;
  return true;
}

// The word is looked up as it was typed, since getopt_long also takes abbreviations. `value` is the
// one that getopt_long found, or NULL.
static bool set_option(const known_option *known, const char *word, const char *value) {
  const size_t length = strcspn(word, "=");
  while (known->name && (strncmp(known->name, word, length) != 0 || known->name[length])) known++;
  if (!known->name)
    return complain("there is no option \"%.*s\" here; --help lists them", (int)length, word);
  if (*known->value) return complain("%s is given twice", known->name);
  if (known->is_switch && word[length]) return complain("%s takes no value", known->name);
  if (!known->is_switch && !word[length] && (!value || strncmp(value, "--", 2) == 0))
    return complain("%s needs a value", known->name);
  *known->value = known->is_switch ? known->name : word[length] ? word + length + 1 : value;
  return true;
}

bool read_options(command_line *given, const known_option *known, int most_operands) {
  struct option names[MOST_OPTIONS + 1] = {0}, *name = names;
  char letters[2 * MOST_OPTIONS + 3] = "-:"; // Operands come in order, and no error is printed.
  for (const known_option *each = known; each->name && each < known + MOST_OPTIONS; each++)
    if (each->name[1] == '-')
      *name++ = (struct option){each->name + 2, each->is_switch ? no_argument : required_argument,
                                NULL, 0};
    else
      (void)strncat(letters, (char[]){each->name[1], ':', '\0'}, 3);
  int count = 0;
  while (given->words[count]) count++;
  optind = 0; // It starts afresh.
  for (int at = 1, code; (code = getopt_long(count, given->words, letters, names, NULL)) != -1;
       at = optind)
    if (code == OPERAND ? !add_operand(given, optarg, most_operands)
                        : !set_option(known, given->words[at], code == NO_VALUE ? NULL : optarg))
      return false;
  for (; optind < count; optind++) // Those after "--".
    if (!add_operand(given, given->words[optind], most_operands)) return false;
  return true;
}
