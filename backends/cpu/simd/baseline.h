// Copying a few values, where a call to memcpy would cost more than making them.
#ifndef DLRAND_CPU_SIMD_BASELINE_H
#define DLRAND_CPU_SIMD_BASELINE_H

#include <dlrand/kernel/portable.h>

// `bytes` is not 0.
DLRAND_FN void copy_row(char *to, const char *from, size_t bytes) {
  if (bytes > 64) {
    memcpy(to, from, bytes);
  } else if (bytes >= 32) {
    memcpy(to, from, 32);
    memcpy(to + bytes - 32, from + bytes - 32, 32);
  } else if (bytes >= 16) {
    memcpy(to, from, 16);
    memcpy(to + bytes - 16, from + bytes - 16, 16);
  } else if (bytes >= 8) {
    memcpy(to, from, 8);
    memcpy(to + bytes - 8, from + bytes - 8, 8);
  } else if (bytes >= 4) {
    memcpy(to, from, 4);
    memcpy(to + bytes - 4, from + bytes - 4, 4);
  } else {
    to[0] = from[0];
    to[bytes / 2] = from[bytes / 2];
    to[bytes - 1] = from[bytes - 1];
  }
}

#endif
