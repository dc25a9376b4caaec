// A path's one entry: from an op to its sampler.
#include "../isa.h"
#include "path.h"

sampler PATH_SYMBOL(find_sampler)(uint32_t op, dlrand_type type) {
  switch (op) {
    case DLRAND_OP_BITS: return PATH_SYMBOL(bits_sampler)(type);
    case DLRAND_OP_UNIFORM: return PATH_SYMBOL(uniform_sampler)(type);
    case DLRAND_OP_NORMAL: return PATH_SYMBOL(normal_sampler)(type);
    case DLRAND_OP_RANDINT: return PATH_SYMBOL(randint_sampler)(type);
    case DLRAND_OP_BERNOULLI: return PATH_SYMBOL(bernoulli_sampler)(type);
    default: return PATH_SYMBOL(key_sampler)(op);
  }
}
