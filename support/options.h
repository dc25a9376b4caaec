// Reading a command line.
#pragma once

#include <stdbool.h>

enum { MOST_OPERANDS = 16, MOST_OPTIONS = 32 };

typedef struct known_option {
  const char *name;   // With its dashes. One with a single dash is a letter that takes a value.
  const char **value; // Starts as NULL. A switch gets its own name.
  bool is_switch;
} known_option;

typedef struct command_line {
  const char *program;
  char **words; // As argv: the command's name, its arguments, and NULL.
  const char *operands[MOST_OPERANDS];
  int operand_count;
} command_line;

// Sorts the arguments into `known`, which ends with a NULL name, and at most `most_operands`
// operands, or complains. Names must be spelled in full: an abbreviation would break when a later
// release adds an option.
bool read_options(command_line *given, const known_option *known, int most_operands);
