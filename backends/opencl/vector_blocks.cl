// Philox on explicit vectors, which a CPU device's compiler does not find by itself.

#if VECTOR_BLOCKS != 16
#error "draw_vector computes 16 blocks"
#endif

// The high words of the products, with the middle two of every four lanes swapped: on x86 that is
// one shuffle. mul_hi would be several times slower.
DEVICE_FN uint16 swapped_high_words(uint16 x, uint factor) {
  const uint16 even = as_uint16((as_ulong8(x) & 0xffffffffUL) * factor);
  const uint16 odd = as_uint16((as_ulong8(x) >> 32) * factor);
  return (uint16)(even.s13, odd.s13, even.s57, odd.s57, even.s9b, odd.s9b, even.sdf, odd.sdf);
}

DEVICE_FN uint16 swap_middles(uint16 x) {
  return x.s021346578a9bcedf;
}

// Between rounds, words 1 and 3 have their lanes swapped against words 0 and 2, so the high words
// meet them in order.
DEVICE_FN void draw_vector(dlrand_stream stream, ulong first, uint domain, uint *words) {
  const ulong counter = stream.offset + first;
  const ulong counter_high = dlrand_counter_high(0, domain, stream.counter_xor);
  uint16 x0 = (uint)counter + (uint16)(0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15);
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
  x1 = swap_middles(x1);
  x3 = swap_middles(x3);
  // The counters were dealt so that this moves nothing across 128 bits.
#define BLOCK(lane) x0.s##lane, x1.s##lane, x2.s##lane, x3.s##lane
  vstore16((uint16)(BLOCK(0), BLOCK(4), BLOCK(1), BLOCK(5)), 0, words);
  vstore16((uint16)(BLOCK(2), BLOCK(6), BLOCK(3), BLOCK(7)), 1, words);
  vstore16((uint16)(BLOCK(8), BLOCK(c), BLOCK(9), BLOCK(d)), 2, words);
  vstore16((uint16)(BLOCK(a), BLOCK(e), BLOCK(b), BLOCK(f)), 3, words);
#undef BLOCK
}
