// The float modes in which a host may call a plugin. The suite's own arithmetic needs the default
// one, so a mode is entered just for a call.
#pragma once

#include <stdbool.h>

typedef enum float_mode {
  MODE_DEFAULT,
  MODE_FLUSH_TO_ZERO, // Subnormal operands count as zero too.
  MODE_ROUND_UP,
  MODE_ROUND_DOWN,
  MODE_ROUND_TO_ZERO,
  MODE_COUNT
} float_mode;

const char *mode_name(float_mode mode);

// For the calling thread.
void mode_enter(float_mode mode);

// Goes back to the default, and returns whether the thread was still in `mode`.
bool mode_leave(float_mode mode);
