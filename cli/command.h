// What the subcommands share: ending with the right status. Every function in this folder that
// returns false has complained.
#pragma once

#include "support/escape.h"
#include "support/options.h"

#include <dlrand.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct command {
  const char *name, *summary, *help;
  int (*run)(command_line *given); // Returns the exit status.
  void (*print_more_help)(void);   // May be NULL.
} command;

extern const command LIST_COMMAND, DRAW_COMMAND, CERTIFY_COMMAND, BENCH_COMMAND;

// Prints the message, and returns the exit status for it.
int report_error(const dlrand_error *error);

// Returns `status`, or EXIT_FAILED if standard output could not be written.
int finish_output(int status);
