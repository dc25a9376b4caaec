// Vectors compare each slot's first digit, and the kernel's scalar sampler settles the rare ties.
#include "bernoulli.h"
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
  const block_address address = span_address(&piece->span, slot / 8);
  const dlrand_stream stream = {address.seed, address.counter, piece->layout->request->counter_xor};
  uint64_t p_bits = 0;
  memcpy(&p_bits, &p, sizeof p_bits);
  return dlrand_sample_bernoulli(stream, (uint64_t)slot % 8, digit, p_bits);
}

int64_t draw_flags(const tile *piece, const double *p, bool vary, uint8_t *flags) {
  tile_words words;
  VECTOR_ALIGNED uint16_t limits[TILE_SLOTS];
  const int64_t slots = span_groups(&piece->span) * LANES * 8, varying = -(int64_t)vary;
  if (varying) {
    for (int64_t slot = 0; slot < slots; slot++) limits[slot] = first_digit(p[slot]);
  } else {
    for (int slot = 0; slot < STEP_SLOTS; slot++) limits[slot] = first_digit(p[0]);
  }
  draw_span(&piece->span, dlrand_domain_of(piece->layout->request->op), words.at);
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

bool read_chances(const tile *piece, int param, double *p) {
  const source from = find_source(piece, param);
  const bool vary = from.along || (from.across && piece->area.rows > 1);
  if (vary)
    gather_f64(piece, param, p);
  else
    p[0] = tile_real(piece, param);
  return vary;
}

// rademacher is bernoulli(1/2) in a domain of its own, which never draws past a first digit.
static int64_t draw_own_flags(const tile *piece, uint8_t *flags) {
  VECTOR_ALIGNED double p[TILE_SLOTS];
  p[0] = 0.5;
  const bool vary = piece->layout->request->param_count && read_chances(piece, 0, p);
  return draw_flags(piece, p, vary, flags);
}

static void fill_bytes(const tile *piece) {
  uint8_t *flags = (uint8_t *)piece->values;
  const int64_t slots = draw_own_flags(piece, flags);
  if (piece->layout->request->op == DLRAND_OP_RADEMACHER)
    for (int64_t i = 0; i < slots; i++) flags[i] = (uint8_t)(2 * flags[i] - 1);
}

static void fill_wider(const tile *piece) {
  VECTOR_ALIGNED uint8_t flags[TILE_SLOTS];
  const int64_t slots = draw_own_flags(piece, flags);
  const dlrand_request *request = piece->layout->request;
  const dlrand_type type = dlrand_type_of(request->out->dtype);
  const uint64_t no = request->op == DLRAND_OP_RADEMACHER ? dlrand_bits_of_minus_one(type) : 0;
  const uint64_t change = dlrand_bits_of_one(type) ^ no;
  char *values = piece->values;
  if (request->out->dtype.bits == 16)
    for (int64_t i = 0; i < slots; i++)
      memcpy(values + 2 * i, &(uint16_t){(uint16_t)((-flags[i] & (uint16_t)change) ^ (uint16_t)no)},
             2);
  else if (request->out->dtype.bits == 32)
    for (int64_t i = 0; i < slots; i++)
      memcpy(values + 4 * i, &(uint32_t){(-(uint32_t)flags[i] & (uint32_t)change) ^ (uint32_t)no},
             4);
  else
    for (int64_t i = 0; i < slots; i++)
      memcpy(values + 8 * i, &(uint64_t){(-(uint64_t)flags[i] & change) ^ no}, 8);
}

sampler PATH_SYMBOL(bernoulli_sampler)(dlrand_type type) {
  return make_sampler(dlrand_dtype(type).bits == 8 ? fill_bytes : fill_wider, 3, false);
}
