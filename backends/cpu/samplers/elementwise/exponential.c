// exponential at a fixed, ordinary scale skips the rejection kernel.
#include "elementwise.h"
#include "samplers/transforms.h"

static void fill(const struct tile *tile) {
  const uint32_t domain = dlrand_domain_of(DLRAND_OP_EXPONENTIAL);
  const bool wide = tile->plan->lane_shift == 1;
  const double scale = tile_real(tile, 0);
  // A standard draw is from 2^-65 to 46, so at such a scale no value needs to be kept in range.
  if (tile->params_vary || !(scale >= 0x1p-60 && scale <= 0x1p60)) {
    const struct sampler general = ISA_SYMBOL(rejection_sampler)(wide);
    fill_in_parts(tile, general.most_blocks, general.fill);
  } else {
    scaled_exponentials(&tile->span, domain, scale, wide, tile->values);
  }
}

struct sampler ISA_SYMBOL(exponential_sampler)(dlrand_type type) {
  struct sampler result = ISA_SYMBOL(rejection_sampler)(type == DLRAND_FLOAT64);
  if (dlrand_dtype(type).bits == 16) return result;
  result.fill = fill;
  result.streams = true;
  return result;
}
