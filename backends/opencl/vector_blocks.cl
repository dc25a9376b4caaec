// Philox on explicit vectors, which a CPU device's compiler does not find by itself.

#if VECTOR_BLOCKS != 16
#error "draw_vector computes 16 blocks"
#endif

// Four of the eight lanes that a and b have in each 128 bits, where b's count from 16. For AVX-512,
// Clang makes many shuffles of a vector literal, and one of this.
#define EACH_QUARTER(i, j, k, l)                                                                   \
  i, j, k, l, i + 4, j + 4, k + 4, l + 4, i + 8, j + 8, k + 8, l + 8, i + 12, j + 12, k + 12, l + 12
#ifdef __clang__
#define PICK(a, b, i, j, k, l) __builtin_shufflevector(a, b, EACH_QUARTER(i, j, k, l))
#else
#define PICK(a, b, i, j, k, l) shuffle2(a, b, (uint16)(EACH_QUARTER(i, j, k, l)))
#endif

// The high words of the products, with the middle two of every four lanes swapped: on x86 that is
// one shuffle. mul_hi would be several times slower.
DEVICE_FN uint16 swapped_high_words(uint16 x, uint factor) {
  const uint16 even = as_uint16((as_ulong8(x) & 0xffffffffUL) * factor);
  const uint16 odd = as_uint16((as_ulong8(x) >> 32) * factor);
  return PICK(even, odd, 1, 3, 17, 19);
}

DEVICE_FN uint16 swap_middles(uint16 x) {
  return x.s021346578a9bcedf;
}

// Between rounds, words 1 and 3 have their lanes swapped against words 0 and 2, so the high words
// meet them in order.
DEVICE_FN void draw_vector(dlrand_stream stream, ulong first, uint domain, uint *words) {
  const ulong counter = stream.offset + first;
  const ulong counter_high = dlrand_counter_high(0, domain, stream.counter_xor);
  uint16 x0 = (uint)counter + (uint16)(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  uint16 x1 = (uint)(counter >> 32) - as_uint16(swap_middles(x0) < (uint)counter); // True is -1.
  uint16 x2 = (uint)counter_high, x3 = (uint)(counter_high >> 32);
#pragma unroll
  for (uint round = 0; round < DLRAND_PHILOX_ROUNDS; round++) {
    const uint16 y0 = swapped_high_words(x2, DLRAND_PHILOX_M1) ^
                      (x1 ^ ((uint)stream.seed + round * DLRAND_PHILOX_W0));
    const uint16 y2 = swapped_high_words(x0, DLRAND_PHILOX_M0) ^
                      (x3 ^ ((uint)(stream.seed >> 32) + round * DLRAND_PHILOX_W1));
    x1 = x2 * DLRAND_PHILOX_M1;
    x3 = x0 * DLRAND_PHILOX_M0;
    x0 = y0;
    x2 = y2;
  }
  // The counters were dealt so that this moves nothing across 128 bits.
  const uint16 early = PICK(x0, x1, 0, 16, 1, 18), late = PICK(x0, x1, 2, 17, 3, 19);
  const uint16 early_ends = PICK(x2, x3, 0, 16, 1, 18), late_ends = PICK(x2, x3, 2, 17, 3, 19);
  vstore16(PICK(early, early_ends, 0, 1, 16, 17), 0, words);
  vstore16(PICK(early, early_ends, 2, 3, 18, 19), 1, words);
  vstore16(PICK(late, late_ends, 0, 1, 16, 17), 2, words);
  vstore16(PICK(late, late_ends, 2, 3, 18, 19), 3, words);
}
