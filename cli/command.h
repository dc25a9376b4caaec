// What the subcommands share: reading arguments, and ending with the right status.
#ifndef DLRAND_CLI_COMMAND_H
#define DLRAND_CLI_COMMAND_H

#include <dlrand.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, MOST_OPERANDS = 16 };

typedef struct option {
  const char *name;   // With its dashes.
  const char **value; // Starts as NULL. A switch gets its own name.
  bool is_switch;
} option;

typedef struct command_line {
  const char *program;
  char **words; // After the subcommand's name; ends with NULL.
  const char *operands[MOST_OPERANDS];
  int operand_count;
} command_line;

typedef struct command {
  const char *name, *summary, *help;
  int (*run)(command_line *given); // Returns the exit status.
  void (*print_more_help)(void);   // May be NULL.
} command;

extern const command LIST_COMMAND, DRAW_COMMAND, CERTIFY_COMMAND, BENCH_COMMAND;

// Sorts the words into `options`, which end with a NULL name, and at most `most_operands` operands.
// Names must be spelled in full: an abbreviation would break when a later release adds an option.
bool read_options(command_line *given, const option *options, int most_operands);

// Prints "dlrand: ..." on standard error and returns false. Every function in this folder that
// returns false has done so.
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

// Prints the message, and returns the exit status for it.
int report_error(const dlrand_error *error);

// Returns `status`, or EXIT_FAILED if standard output could not be written.
int finish_output(int status);

#endif
