// choice with replacement, no weights and one population: a block for each element.
#include "elementwise.h"

#include <dlrand/kernel/permutation.h>

DLRAND_FN void put_choices(const struct tile *tile, const dlrand_block *blocks, size_t bytes) {
  const uint64_t population = tile->plan->request->params[0].value.u64;
  char *values = tile->values;
  for (int64_t i = 0, count = tile->span.blocks; i < count; i++, values += bytes)
    memcpy(values, &(uint64_t){dlrand_even_choice(blocks[i], population)}, bytes);
}

static void fill(const struct tile *tile) {
  VECTOR_ALIGNED dlrand_block blocks[TILE_BLOCKS];
  draw_span(&tile->span, dlrand_domain_of(DLRAND_OP_CHOICE) + DLRAND_CHOICE_EVEN, blocks);
  switch (tile->plan->request->out->dtype.bits) {
    case 8: put_choices(tile, blocks, 1); break;
    case 16: put_choices(tile, blocks, 2); break;
    case 32: put_choices(tile, blocks, 4); break;
    default: put_choices(tile, blocks, 8); break;
  }
}

struct sampler ISA_SYMBOL(choice_sampler)(void) {
  return make_sampler(fill, 0, false);
}
