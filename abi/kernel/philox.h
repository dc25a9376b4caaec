// Philox-4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) in dlrand's counter layout, a block at a
// time. Nothing here depends on the lane count.
#ifndef DLRAND_KERNEL_PHILOX_H
#define DLRAND_KERNEL_PHILOX_H

#include "portable.h"

#define DLRAND_PHILOX_ROUNDS 10
#define DLRAND_PHILOX_M0 0xD2511F53U
#define DLRAND_PHILOX_M1 0xCD9E8D57U
#define DLRAND_PHILOX_W0 0x9E3779B9U
#define DLRAND_PHILOX_W1 0xBB67AE85U

// Domains: an op's code in the high 16 bits, and a sub-draw in the low 16. The ops before
// bernoulli share the base domain.
#define DLRAND_DOMAIN_BASE 0x00000000U
#define DLRAND_DOMAIN_STRING 0x00040000U
#define DLRAND_DOMAIN_BERNOULLI 0x00090000U

typedef struct dlrand_block {
  dlrand_u32 words[4];
} dlrand_block;

// A key, with the request's counter_xor, which is normally 0.
typedef struct dlrand_stream {
  dlrand_u64 seed, offset, counter_xor;
} dlrand_stream;

// The block with those halves.
DLRAND_FN dlrand_block dlrand_make_block(dlrand_u64 low, dlrand_u64 high) {
  const dlrand_block block = {
      {(dlrand_u32)low, (dlrand_u32)(low >> 32), (dlrand_u32)high, (dlrand_u32)(high >> 32)}};
  return block;
}

// Half 0 or 1 of a block, even word low: a key's seed or offset.
DLRAND_FN dlrand_u64 dlrand_block_half(dlrand_block block, int which) {
  return (dlrand_u64)block.words[which ? 3 : 1] << 32 | block.words[which ? 2 : 0];
}

// Selects without indexing, which would put the block in a GPU's local memory.
DLRAND_FN dlrand_u32 dlrand_block_word(dlrand_block block, dlrand_u32 lane) {
  const dlrand_u32 even = lane & 2 ? block.words[2] : block.words[0];
  const dlrand_u32 odd = lane & 2 ? block.words[3] : block.words[1];
  return lane & 1 ? odd : even;
}

// Long word 0 or 1, even word high: what 64-bit outputs are drawn from.
DLRAND_FN dlrand_u64 dlrand_block_long(dlrand_block block, dlrand_u32 lane) {
  return (dlrand_u64)dlrand_block_word(block, 2 * lane) << 32 |
         dlrand_block_word(block, 2 * lane + 1);
}

// nvcc turns this and the low product into one instruction, but a 64-bit product into two.
DLRAND_FN dlrand_u32 dlrand_product_high(dlrand_u32 a, dlrand_u32 b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return (dlrand_u32)((dlrand_u64)a * b >> 32);
#endif
}

// The cipher: the block for counter x.
DLRAND_FN dlrand_block dlrand_philox(dlrand_u64 key, dlrand_block x) {
  dlrand_u32 k0 = (dlrand_u32)key, k1 = (dlrand_u32)(key >> 32);
  for (int round = 0; round < DLRAND_PHILOX_ROUNDS; round++) {
    const dlrand_block next = {{dlrand_product_high(DLRAND_PHILOX_M1, x.words[2]) ^ x.words[1] ^ k0,
                                DLRAND_PHILOX_M1 * x.words[2],
                                dlrand_product_high(DLRAND_PHILOX_M0, x.words[0]) ^ x.words[3] ^ k1,
                                DLRAND_PHILOX_M0 * x.words[0]}};
    x = next;
    k0 += DLRAND_PHILOX_W0;
    k1 += DLRAND_PHILOX_W1;
  }
  return x;
}

// The last two counter words.
DLRAND_FN dlrand_u64 dlrand_counter_high(dlrand_u32 attempt, dlrand_u32 domain,
                                         dlrand_u64 counter_xor) {
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it misses the cast.
  return ((dlrand_u64)domain << 32 | attempt) ^ counter_xor;
}

// Block number `block` of a stream, at that attempt and in that domain.
DLRAND_FN dlrand_block dlrand_stream_block(dlrand_stream stream, dlrand_u64 block,
                                           dlrand_u32 attempt, dlrand_u32 domain) {
  return dlrand_philox(stream.seed,
                       dlrand_make_block(stream.offset + block,
                                         dlrand_counter_high(attempt, domain, stream.counter_xor)));
}

#endif
