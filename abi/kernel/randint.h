// randint: a word's remainder by the range, redrawn if the word lies in the incomplete last cycle.
#ifndef DLRAND_KERNEL_RANDINT_H
#define DLRAND_KERNEL_RANDINT_H

#include "lanes.h"

// The last attempt is kept. A draw gets that far with probability under 2^-127.
enum { DLRAND_RANDINT_ATTEMPTS = 128 };

// An integer from -2^63 to 2^64 - 1.
typedef struct dlrand_integer {
  dlrand_u64 bits; // The value mod 2^64.
  bool negative;
} dlrand_integer;

// From the low `width` bits; the rest are zero.
DLRAND_FN dlrand_integer dlrand_decode_integer(dlrand_u64 bits, int width, bool is_signed) {
  const dlrand_u64 sign = (dlrand_u64)is_signed << (width - 1);
  const dlrand_integer result = {(bits ^ sign) - sign, (bits & sign) != 0};
  return result;
}

// The ends of the range of an integer dtype.
DLRAND_FN dlrand_integer dlrand_least_integer(int width, bool is_signed) {
  return dlrand_decode_integer((dlrand_u64)is_signed << (width - 1), width, is_signed);
}

DLRAND_FN dlrand_integer dlrand_most_integer(int width, bool is_signed) {
  const dlrand_integer result = {~(dlrand_u64)0 >> (64 - width + is_signed), false};
  return result;
}

// Whether a < b.
DLRAND_FN bool dlrand_integer_less(dlrand_integer a, dlrand_integer b) {
  return a.negative == b.negative ? a.bits < b.bits : a.negative;
}

// Whether no integer lies from `low` up to `high`, or through it if `inclusive`.
DLRAND_FN bool dlrand_range_is_empty(dlrand_integer low, dlrand_integer high, bool inclusive) {
  return inclusive ? dlrand_integer_less(high, low) : !dlrand_integer_less(low, high);
}

// The largest value of a range that is not empty.
DLRAND_FN dlrand_integer dlrand_range_last(dlrand_integer high, bool inclusive) {
  const dlrand_integer before = {high.bits - 1, high.negative || high.bits == 0};
  return inclusive ? high : before;
}

// The number of values mod 2^64, for an output of that width. Bad bounds count as one value, which
// makes `low` their marker.
DLRAND_FN dlrand_u64 dlrand_range_size(dlrand_integer low, dlrand_integer high, bool inclusive,
                                       int width, bool is_signed) {
  const dlrand_integer last = dlrand_range_last(high, inclusive);
  const bool bad = dlrand_range_is_empty(low, high, inclusive) ||
                   dlrand_integer_less(low, dlrand_least_integer(width, is_signed)) ||
                   dlrand_integer_less(dlrand_most_integer(width, is_signed), last);
  return bad ? 1 : last.bits - low.bits + 1;
}

// With these, a quotient is a multiplication that falls short by at most 1 (Barrett, 1986).
// A size of 0 stands for the whole word.
DLRAND_FN dlrand_u32 dlrand_reciprocal32(dlrand_u32 size) {
  return size ? ~(dlrand_u32)0 / size : 0;
}

DLRAND_FN dlrand_u64 dlrand_reciprocal64(dlrand_u64 size) {
  return size ? ~(dlrand_u64)0 / size : 0;
}

// word mod size, given the size's reciprocal.
DLRAND_FN dlrand_vu32 dlrand_remainder32(dlrand_vu32 word, dlrand_vu32 size,
                                         dlrand_vu32 reciprocal) {
  const dlrand_vu32 rest = word - dlrand_mul_high32(word, reciprocal) * size;
  return dlrand_min_u32(rest, rest - size);
}

// The high half of a 128-bit product.
DLRAND_FN dlrand_vu64 dlrand_mul_high64(dlrand_vu64 a, dlrand_vu64 b) {
  const dlrand_vu64 lower = dlrand_mul_halves(a >> 32, b) + (dlrand_mul_halves(a, b) >> 32);
  const dlrand_vu64 upper = dlrand_mul_halves(a, b >> 32) + (lower & 0xffffffffUL);
  return dlrand_mul_halves(a >> 32, b >> 32) + (lower >> 32) + (upper >> 32);
}

DLRAND_FN dlrand_vu64 dlrand_remainder64(dlrand_vu64 word, dlrand_vu64 size,
                                         dlrand_vu64 reciprocal) {
  const dlrand_vu64 rest = word - dlrand_mul_high64(word, reciprocal) * size;
  return dlrand_select64(dlrand_at_most_u64(size, rest), rest - size, rest);
}

// Whether the word's cycle is complete, so that the draw stands.
DLRAND_FN dlrand_mask32 dlrand_whole_cycle32(dlrand_vu32 word, dlrand_vu32 remainder,
                                             dlrand_vu32 size) {
  return dlrand_at_most_u32(word - remainder, 0U - size);
}

DLRAND_FN dlrand_mask64 dlrand_whole_cycle64(dlrand_vu64 word, dlrand_vu64 remainder,
                                             dlrand_vu64 size) {
  return dlrand_at_most_u64(word - remainder, 0U - size);
}

#endif
