// Philox on explicit vectors, which a CPU device's compiler does not find by itself. Each word
// sits in the low half of a 64-bit lane, where a widening multiply is one instruction, and the high
// halves hold leftovers.

#if VECTOR_BLOCKS != 16
#error "draw_vector computes 16 blocks"
#endif

DEVICE_FN void draw_eight(ulong seed, ulong first, ulong counter_high, uint *words) {
  const ulong low = 0xffffffffUL;
  ulong8 x0 = first + (ulong8)(0, 1, 2, 3, 4, 5, 6, 7), x1 = x0 >> 32;
  ulong8 x2 = (ulong8)counter_high, x3 = x2 >> 32;
#pragma unroll
  for (uint round = 0; round < DLRAND_PHILOX_ROUNDS; round++) {
    const ulong8 p = (x0 & low) * DLRAND_PHILOX_M0, q = (x2 & low) * DLRAND_PHILOX_M1;
    x0 = q >> 32 ^ x1 ^ (ulong)((uint)seed + round * DLRAND_PHILOX_W0);
    x2 = p >> 32 ^ x3 ^ (ulong)((uint)(seed >> 32) + round * DLRAND_PHILOX_W1);
    x1 = q;
    x3 = p;
  }
  ulong16 blocks;
  blocks.even = (x0 & low) | x1 << 32;
  blocks.odd = (x2 & low) | x3 << 32;
  vstore16(as_uint16(blocks.lo), 0, words);
  vstore16(as_uint16(blocks.hi), 1, words);
}

DEVICE_FN void draw_vector(dlrand_stream stream, ulong first, uint domain, uint *words) {
  const ulong counter_high = dlrand_counter_high(0, domain, stream.counter_xor);
  draw_eight(stream.seed, stream.offset + first, counter_high, words);
  draw_eight(stream.seed, stream.offset + first + 8, counter_high, words + 32);
}
