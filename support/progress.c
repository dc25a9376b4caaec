#include "progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

double monotonic_seconds(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

progress progress_start(const char *label) {
  return (progress){label, monotonic_seconds() + 0.5, isatty(STDERR_FILENO), false};
}

void progress_update(progress *line, uint64_t done, uint64_t total) {
  if (!line->enabled || monotonic_seconds() < line->next_draw) return;
  (void)fprintf(stderr, "\r%s: %3.0f%%", line->label,
                total ? 100.0 * (double)done / (double)total : 100.0);
  line->next_draw = monotonic_seconds() + 0.1;
  line->drawn = true;
}

void progress_clear(progress *line) {
  if (line->drawn) (void)fputs("\r\033[K", stderr);
  line->drawn = false;
}
