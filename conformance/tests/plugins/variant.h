// The builds of the test plugin. Each wrong one differs from the right one by a single mistake.
#ifndef DLRAND_TEST_PLUGIN_VARIANT_H
#define DLRAND_TEST_PLUGIN_VARIANT_H

#include <stdbool.h>

typedef enum variant {
  RIGHT,
  BASE_ONLY,   // Offers the base profile, and an inexact float64 normal.
  MOCK_DEVICE, // Runs on a device whose memory the host cannot touch.
  NEWER,       // Offers more than the suite knows, and has markup in its names.
  NO_DEVICE,

  WRONG_NINE_ROUNDS,
  WRONG_INDEX_32,
  WRONG_LOST_CARRY,
  WRONG_FUSED_UNIFORM,
  WRONG_LIBM_LOG,
  WRONG_REACHES_HIGH,
  WRONG_MODULO_BIAS,
  WRONG_NO_TIE_BREAK,
  WRONG_IGNORED_STRIDES,
  WRONG_IGNORED_BYTE_OFFSET,
  WRONG_IGNORED_INDEX_STRIDES,
  WRONG_FIRST_KEY_ONLY,
  WRONG_NO_MARKER,
  WRONG_LOST_REMAINDER,
  WRONG_WRITE_PAST_END,
  WRONG_WRITE_TO_KEYS,
  WRONG_WRITE_BEFORE_REFUSAL,
  WRONG_SILENT_REFUSAL,
  WRONG_EXACT_SIZE,
  WRONG_DENIES_SUPPORT,
  WRONG_FOLLOWS_FLOAT_MODE,
  WRONG_RESETS_FLOAT_MODE,
  WRONG_MODE_OF_OPENING,
  WRONG_SHARED_STATE,
  WRONG_LEAK,
  WRONG_ANY_DEVICE_INDEX,
  WRONG_CRASH,
  WRONG_CRASH_ON_CLOSE,
  WRONG_EXIT,
  WRONG_PRINT,
  WRONG_HANG,
  WRONG_HANG_ALWAYS,
  WRONG_HANG_ON_OPEN,
} variant;

// Whether this build is that variant.
bool built_as(variant candidate);

#endif
