// Vectors compare each slot's first digit, and the kernel's scalar sampler settles the rare ties.
#include "../gather.h"
#include "blocks.h"

#include <dlrand/kernel/bernoulli.h>

enum { STEP_SLOTS = 4 * LANES }; // The digits in two vectors.

// p's first digit. For p = 1 that does not fit, so it is one less, and the tie gives the answer.
DLRAND_FN uint16_t first_digit(double p) {
  const double scaled = p >= 0 && p <= 1 ? p * 65536 : 0;
  return (uint16_t)(scaled < 65535 ? scaled : 65535);
}

static bool settle_tie(const tile *piece, int64_t slot, uint16_t digit, double p) {
  const block_address address = tile_address(piece, slot / 8);
  const dlrand_stream stream = {address.seed, address.counter, piece->layout->request->counter_xor};
  uint64_t p_bits = 0;
  memcpy(&p_bits, &p, sizeof p_bits);
  return dlrand_sample_bernoulli(stream, (uint64_t)slot % 8, digit, p_bits);
}

// Returns how many flags it wrote.
static int64_t draw_flags(const tile *piece, uint8_t *flags) {
  tile_words words;
  VECTOR_ALIGNED double p[TILE_SLOTS];
  VECTOR_ALIGNED uint16_t limits[TILE_SLOTS];
  const int64_t slots = tile_groups(piece) * LANES * 8, varying = -(int64_t)piece->params_vary;
  if (varying) {
    gather_f64(piece, 0, p);
    for (int64_t slot = 0; slot < slots; slot++) limits[slot] = first_digit(p[slot]);
  } else {
    p[0] = tile_real(piece, 0);
    for (int slot = 0; slot < STEP_SLOTS; slot++) limits[slot] = first_digit(p[0]);
  }
  draw_tile(piece, DLRAND_DOMAIN_BERNOULLI, words.at);
  for (int64_t slot = 0; slot < slots; slot += STEP_SLOTS) {
    const uint32_t *random = words.at + slot / 2;
    const uint16_t *limit = limits + (slot & varying);
    if (!compare_digits(flags + slot, (dlrand_vu32[]){load32(random), load32(random + LANES)},
                        (dlrand_vu32[]){load32(limit), load32(limit + 2L * LANES)}))
      continue;
    for (int64_t i = 0; i < STEP_SLOTS; i++) {
      const uint16_t digit = (uint16_t)(random[i / 2] >> i % 2 * 16);
      const double chance = p[(slot + i) & varying];
      if (digit == first_digit(chance))
        flags[slot + i] = settle_tie(piece, slot + i, digit, chance);
    }
  }
  return slots;
}

static void fill_bytes(const tile *piece) {
  draw_flags(piece, (uint8_t *)piece->values);
}

static void fill_wider(const tile *piece) {
  VECTOR_ALIGNED uint8_t flags[TILE_SLOTS];
  const int64_t slots = draw_flags(piece, flags);
  const DLDataType dtype = piece->layout->request->out->dtype;
  const uint64_t one = dlrand_bits_of_one(dlrand_type_of(dtype));
  char *values = piece->values;
  if (dtype.bits == 16)
    for (int64_t i = 0; i < slots; i++)
      memcpy(values + 2 * i, &(uint16_t){(uint16_t)(-flags[i] & (uint16_t)one)}, 2);
  else if (dtype.bits == 32)
    for (int64_t i = 0; i < slots; i++)
      memcpy(values + 4 * i, &(uint32_t){-(uint32_t)flags[i] & (uint32_t)one}, 4);
  else
    for (int64_t i = 0; i < slots; i++)
      memcpy(values + 8 * i, &(uint64_t){-(uint64_t)flags[i] & one}, 8);
}

sampler PATH_SYMBOL(bernoulli_sampler)(dlrand_type type) {
  return (sampler){dlrand_dtype(type).bits == 8 ? fill_bytes : fill_wider, 3, false};
}
