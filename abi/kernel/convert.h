// Float arithmetic on bits, for devices whose float64 is missing or whose division is inexact.
#ifndef DLRAND_KERNEL_CONVERT_H
#define DLRAND_KERNEL_CONVERT_H

#include "portable.h"

// To nearest, ties to even. A NaN stays a NaN.
DLRAND_FN dlrand_u32 dlrand_f32_bits_from_f64(dlrand_u64 bits) {
  const dlrand_u32 sign = (dlrand_u32)(bits >> 32) & 0x80000000U;
  const dlrand_u64 magnitude = bits & 0x7fffffffffffffffUL, hidden_bit = 0x10000000000000UL;
  const int exponent = (int)(magnitude >> 52) - (1023 - 127);
  if (magnitude > 0x7ff0000000000000UL) return 0x7fc00000U;
  if (exponent >= 255) return sign | 0x7f800000U;
  if (exponent < -24) return sign;
  const dlrand_u64 significand = (magnitude & (hidden_bit - 1)) | hidden_bit;
  const int shift = exponent < 1 ? 30 - exponent : 29;
  const dlrand_u64 bias = ((dlrand_u64)1 << (shift - 1)) - 1 + (significand >> shift & 1);
  // The hidden bit, and any carry out of the rounding, add to the exponent.
  const dlrand_u32 rounded = (dlrand_u32)((significand + bias) >> shift);
  return sign | (exponent < 1 ? rounded : ((dlrand_u32)(exponent - 1) << 23) + rounded);
}

DLRAND_FN dlrand_u64 dlrand_f64_bits_from_f32(dlrand_u32 bits) {
  const dlrand_u64 sign = (dlrand_u64)(bits & 0x80000000U) << 32;
  dlrand_u32 magnitude = bits & 0x7fffffffU;
  if (!magnitude) return sign;
  dlrand_u64 rebias = magnitude >= 0x7f800000U ? 2047 - 255 : 1023 - 127;
  for (; magnitude < 0x800000U; magnitude <<= 1) rebias--;
  return sign | (((dlrand_u64)magnitude << 29) + (rebias << 52));
}

// Of two finite numbers that are not zero. The quotient has 39 bits or more, and the last says
// whether anything remained, so rounding it once more is exact.
DLRAND_FN dlrand_u32 dlrand_divide_f32_bits(dlrand_u32 dividend, dlrand_u32 divisor) {
  const dlrand_u64 a = dlrand_f64_bits_from_f32(dividend), b = dlrand_f64_bits_from_f32(divisor);
  const dlrand_u64 top = ((a >> 29 & 0x7fffffU) | 0x800000U) << 40;
  const dlrand_u64 bottom = (b >> 29 & 0x7fffffU) | 0x800000U, quotient = top / bottom;
  const dlrand_u64 carry = quotient >> 40, sticky = quotient * bottom != top;
  const dlrand_u64 exponent = (a >> 52 & 0x7ff) + 1021 + carry - (b >> 52 & 0x7ff);
  return dlrand_f32_bits_from_f64(((a ^ b) & 0x8000000000000000UL) |
                                  ((exponent << 52) + (quotient << (13 - carry)) + sticky));
}

#endif
