// One line of progress on standard error. It shows only on a terminal, and only once the work has
// taken long enough to wonder about.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
  const char *label;
  double next_draw; // In monotonic seconds.
  bool enabled, drawn;
} progress;

double monotonic_seconds(void);

progress progress_start(const char *label);
void progress_update(progress *line, uint64_t done, uint64_t total);

// Wipes the line: call it at the end, and before printing anything else.
void progress_clear(progress *line);
