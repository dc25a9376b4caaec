#include "bernoulli.h"

#include <dlrand/kernel/dropout.h>

DLRAND_FN float kept_share(double p) {
  uint64_t bits = 0;
  memcpy(&bits, &p, sizeof bits);
  return dlrand_kept_share32(bits);
}

DLRAND_FN void drop32(const char *x, const uint8_t *dropped, dlrand_vf32 gain, char *values) {
  store32(values, dlrand_bits32(dlrand_amplify32(load_f32(x), gain)) & (load_low8(dropped) - 1U));
}

static void apply32(const char *x, const uint8_t *dropped, const double *p, bool vary,
                    int64_t slots, char *values) {
  if (vary) {
    for (int64_t slot = 0; slot < slots; slot += LANES) {
      float shares[LANES];
      for (int i = 0; i < LANES; i++) shares[i] = kept_share(p[slot + i]);
      drop32(x + 4 * slot, dropped + slot, dlrand_dropout_gain32(load_f32(shares)),
             values + 4 * slot);
    }
    return;
  }
  const dlrand_vf32 gain = dlrand_dropout_gain32(dlrand_splat_f32(kept_share(p[0])));
  for (int64_t first = 0; first < slots; first += GROUP_WORDS) {
    UNROLL
    for (int64_t v = 0, slot = first; v < 4; v++, slot += LANES)
      drop32(x + 4 * slot, dropped + slot, gain, values + 4 * slot);
  }
}

static void apply64(const char *x, const uint8_t *dropped, const double *p, bool vary,
                    int64_t slots, char *values) {
  dlrand_vf64 gain = dlrand_dropout_gain64(dlrand_splat_f64(p[0]));
  for (int64_t slot = 0; slot < slots; slot += LONG_LANES) {
    if (vary) gain = dlrand_dropout_gain64(load_f64(p + slot));
    uint64_t kept[LONG_LANES];
    for (int i = 0; i < LONG_LANES; i++) kept[i] = (uint64_t)dropped[slot + i] - 1;
    store64(values + 8 * slot,
            dlrand_bits64(dlrand_amplify64(load_f64(x + 8 * slot), gain)) & load64(kept));
  }
}

static void fill(const struct tile *tile) {
  VECTOR_ALIGNED double p[TILE_SLOTS];
  VECTOR_ALIGNED uint8_t dropped[TILE_SLOTS];
  VECTOR_ALIGNED union {
    float f32[TILE_SLOTS];
    double f64[TILE_SLOTS];
  } room;
  const dlrand_format format = tile->plan->out.format;
  const char *x = view_reals(tile, 0, format == DLRAND_FORMAT_F64, &room);
  const bool vary = read_chances(tile, 1, p);
  const int64_t slots = draw_flags(tile, p, vary, dropped);
  if (format == DLRAND_FORMAT_F64) {
    apply64(x, dropped, p, vary, slots, tile->values);
  } else if (format == DLRAND_FORMAT_F32) {
    apply32(x, dropped, p, vary, slots, tile->values);
  } else {
    apply32(x, dropped, p, vary, slots, (char *)room.f32);
    narrow_reals(room.f32, slots, format, tile->values);
  }
}

struct sampler ISA_SYMBOL(dropout_sampler)(void) {
  return make_sampler(fill, 3, false);
}
