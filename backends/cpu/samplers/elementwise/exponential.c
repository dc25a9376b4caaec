// exponential at a fixed, ordinary scale skips the general method.
#include "engine/gather.h"
#include "samplers/transforms.h"

static void fill(const tile *piece) {
  const uint32_t domain = dlrand_domain_of(DLRAND_OP_EXPONENTIAL);
  const bool wide = piece->layout->lane_shift == 1;
  const double scale = tile_real(piece, 0);
  // A standard draw is from 2^-65 to 46, so at such a scale no value needs to be kept in range.
  if (piece->params_vary || !(scale >= 0x1p-60 && scale <= 0x1p60)) {
    const sampler general = PATH_SYMBOL(tabled_sampler)(wide);
    fill_in_parts(piece, general.most_blocks, general.fill);
  } else {
    scaled_exponentials(&piece->span, domain, scale, wide, piece->values);
  }
}

sampler PATH_SYMBOL(exponential_sampler)(dlrand_type type) {
  sampler result = PATH_SYMBOL(tabled_sampler)(type == DLRAND_FLOAT64);
  if (dlrand_dtype(type).bits == 16) return result;
  result.fill = fill;
  result.streams = true;
  return result;
}
