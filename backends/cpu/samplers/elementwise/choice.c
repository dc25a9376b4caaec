// choice with replacement, no weights and one population: a block for each element.
#include "ciphers/philox.h"

#include <dlrand/kernel/permutation.h>

DLRAND_FN void put_choices(const tile *piece, const dlrand_block *blocks, size_t bytes) {
  const uint64_t population = piece->layout->request->params[0].value.u64;
  char *values = piece->values;
  for (int64_t i = 0, count = piece->span.blocks; i < count; i++, values += bytes)
    memcpy(values, &(uint64_t){dlrand_even_choice(blocks[i], population)}, bytes);
}

static void fill(const tile *piece) {
  VECTOR_ALIGNED dlrand_block blocks[TILE_BLOCKS];
  draw_span(&piece->span, dlrand_domain_of(DLRAND_OP_CHOICE) + DLRAND_CHOICE_EVEN, blocks);
  switch (piece->layout->request->out->dtype.bits) {
    case 8: put_choices(piece, blocks, 1); break;
    case 16: put_choices(piece, blocks, 2); break;
    case 32: put_choices(piece, blocks, 4); break;
    default: put_choices(piece, blocks, 8); break;
  }
}

sampler PATH_SYMBOL(choice_sampler)(void) {
  return make_sampler(fill, 0, false);
}
