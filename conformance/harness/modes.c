#include "modes.h"

#include <dlrand/float_mode.h>

#include <fenv.h>

#if defined(__x86_64__) // MXCSR
enum { FLUSH = 0x8040, UP = 0x4000, DOWN = 0x2000, TO_ZERO = 0x6000 };
#else // AArch64's FPCR
enum { FLUSH = 1 << 24, UP = 1 << 22, DOWN = 2 << 22, TO_ZERO = 3 << 22 };
#endif

static const struct {
  const char *name;
  dlrand_float_mode control_bits;
  int rounding; // On x86-64 the C library keeps this in the x87 unit as well.
} modes[MODE_COUNT] = {
    [MODE_DEFAULT] = {"default", 0, FE_TONEAREST},
    [MODE_FLUSH_TO_ZERO] = {"flush-to-zero", FLUSH, FE_TONEAREST},
    [MODE_ROUND_UP] = {"round-up", UP, FE_UPWARD},
    [MODE_ROUND_DOWN] = {"round-down", DOWN, FE_DOWNWARD},
    [MODE_ROUND_TO_ZERO] = {"round-to-zero", TO_ZERO, FE_TOWARDZERO},
};

const char *mode_name(float_mode mode) {
  return modes[mode].name;
}

void mode_enter(float_mode mode) {
  (void)fesetround(modes[mode].rounding);
  dlrand_set_float_mode(DLRAND_DEFAULT_FLOAT_MODE | modes[mode].control_bits);
}

bool mode_leave(float_mode mode) {
  const bool kept =
      dlrand_is_default_float_mode(dlrand_get_float_mode() ^ modes[mode].control_bits) &&
      fegetround() == modes[mode].rounding;
  mode_enter(MODE_DEFAULT);
  return kept;
}
