// Vectors compare each slot's first digit, and the kernel's scalar sampler settles the rare ties.
#include "bernoulli.h"
#include "ciphers/philox_groups.h"
#include "engine/gather.h"

#include <dlrand/kernel/bernoulli.h>

typedef struct flag_job {
  const struct tile *tile;
  const double *p;
  uint8_t *flags;
  const uint16_t *limits; // Each slot's first digit; NULL if p[0] and `limit` hold for all.
  dlrand_vu32 limit;
} flag_job;

// For the step at `first`. Its digits come in registers, so that the usual case need not store
// them.
__attribute__((noinline, cold)) static void break_ties(const struct tile *tile, const double *p,
                                                       bool vary, uint8_t *flags, int64_t first,
                                                       dlrand_vu32 early, dlrand_vu32 late) {
  uint16_t digits[STEP_DIGITS];
  store32(digits, early);
  store32(digits + 2L * LANES, late);
  for (int64_t slot = first; slot < first + STEP_DIGITS; slot++) {
    const double chance = p[vary ? slot : 0];
    if (digits[slot - first] != first_digit(chance)) continue;
    const block_address address = span_address(&tile->span, slot / 8);
    const dlrand_stream stream = {address.seed, address.counter, tile->span.counter_xor};
    uint64_t p_bits = 0;
    memcpy(&p_bits, &chance, sizeof p_bits);
    flags[slot] = dlrand_sample_bernoulli(stream, (uint64_t)slot % 8, digits[slot - first], p_bits);
  }
}

DLRAND_FN void consume_flags(const void *context, int64_t block,
                             const uint32_t words[GROUP_WORDS]) {
  const flag_job *job = context;
  UNROLL
  for (int64_t step = 0; step < 2; step++) {
    const int64_t slot = 8 * block + step * STEP_DIGITS;
    const dlrand_vu32 digits[2] = {load32(words + 2 * step * LANES),
                                   load32(words + (2 * step + 1) * LANES)};
    dlrand_vu32 limits[2] = {job->limit, job->limit};
    if (job->limits) {
      limits[0] = load32(job->limits + slot);
      limits[1] = load32(job->limits + slot + 2L * LANES);
    }
    if (compare_digits(job->flags + slot, digits, limits))
      break_ties(job->tile, job->p, job->limits, job->flags, slot, digits[0], digits[1]);
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the sink writes the flags.
int64_t draw_flags(const struct tile *tile, const double *p, bool vary, uint8_t *flags) {
  const int64_t slots = span_groups(&tile->span) * LANES * 8;
  const uint32_t domain = dlrand_domain_of(tile->plan->request->op);
  if (vary) {
    VECTOR_ALIGNED uint16_t limits[TILE_SLOTS];
    for (int64_t slot = 0; slot < slots; slot++) limits[slot] = first_digit(p[slot]);
    feed_span(&tile->span, domain, false, AS_WORDS, consume_flags,
              &(flag_job){tile, p, flags, .limits = limits});
  } else {
    feed_span(&tile->span, domain, true, AS_WORDS, consume_flags,
              &(flag_job){tile, p, flags, NULL, dlrand_splat_u32(first_digit(p[0]) * 0x10001U)});
  }
  return slots;
}

bool read_chances(const struct tile *tile, int param, double *p) {
  const source from = find_source(tile, param);
  const bool vary = from.along || (from.across && tile->patch.rows > 1);
  if (vary)
    gather_f64(tile, param, p);
  else
    p[0] = tile_real(tile, param);
  return vary;
}

// rademacher is bernoulli(1/2) in a domain of its own, which never draws past a first digit.
static int64_t draw_own_flags(const struct tile *tile, uint8_t *flags) {
  VECTOR_ALIGNED double p[TILE_SLOTS];
  p[0] = 0.5;
  const bool vary = tile->plan->request->param_count && read_chances(tile, 0, p);
  return draw_flags(tile, p, vary, flags);
}

static void fill_bytes(const struct tile *tile) {
  uint8_t *flags = (uint8_t *)tile->values;
  const int64_t slots = draw_own_flags(tile, flags);
  if (tile->plan->request->op == DLRAND_OP_RADEMACHER)
    for (int64_t i = 0; i < slots; i++) flags[i] = (uint8_t)(2 * flags[i] - 1);
}

static void fill_wider(const struct tile *tile) {
  VECTOR_ALIGNED uint8_t flags[TILE_SLOTS] = {0};
  const int64_t slots = draw_own_flags(tile, flags);
  const dlrand_request *request = tile->plan->request;
  const dlrand_type type = dlrand_type_of(request->out->dtype);
  const uint64_t no = request->op == DLRAND_OP_RADEMACHER ? dlrand_bits_of_minus_one(type) : 0;
  const uint64_t change = dlrand_bits_of_one(type) ^ no;
  char *values = tile->values;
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

struct sampler ISA_SYMBOL(bernoulli_sampler)(dlrand_type type) {
  const bool bytes = dlrand_dtype(type).bits == 8;
  return make_sampler(bytes ? fill_bytes : fill_wider, 3, bytes);
}
