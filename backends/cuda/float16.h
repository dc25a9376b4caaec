// narrow.h's float16 conversions, as one instruction each in place of a dozen. Neither keeps a
// NaN's sign or payload, which no result depends on.
#pragma once

#include <dlrand/kernel/portable.h>

#define DLRAND_LANES_HAVE_F16

DLRAND_FN dlrand_u32 dlrand_f16_from_f32(float x) {
  const unsigned short gpu_nan = 0x7fff, marker = 0x7e00;
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits == gpu_nan ? marker : bits;
}

DLRAND_FN float dlrand_f32_from_f16(dlrand_u32 bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((unsigned short)bits));
  return x;
}
