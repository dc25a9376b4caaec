// A path's entries: from an op to its sampler.
#include "plugin/isa.h"
#include "rows/rows.h"

sampler PATH_SYMBOL(find_sampler)(generator_id id, uint32_t op, dlrand_type type) {
  if (id == XLA) return PATH_SYMBOL(xla_sampler)(op, type);
  if (id != PHILOX)
    return PATH_SYMBOL(foreign_sampler)(
        id == THREEFRY && dlrand_dtype(type).bits == 32 &&
        (op == DLRAND_OP_BITS || op == DLRAND_OP_UNIFORM || op == DLRAND_OP_NORMAL));
  const dlrand_op_info *info = dlrand_describe_op(op);
  switch (op) {
    case DLRAND_OP_BITS: return PATH_SYMBOL(bits_sampler)(type);
    case DLRAND_OP_UNIFORM: return PATH_SYMBOL(uniform_sampler)(type);
    case DLRAND_OP_NORMAL: return PATH_SYMBOL(normal_sampler)(type);
    case DLRAND_OP_RANDINT: return PATH_SYMBOL(randint_sampler)(type);
    case DLRAND_OP_BERNOULLI:
    case DLRAND_OP_RADEMACHER: return PATH_SYMBOL(bernoulli_sampler)(type);
    case DLRAND_OP_EXPONENTIAL: return PATH_SYMBOL(exponential_sampler)(type);
    case DLRAND_OP_CHOICE: return PATH_SYMBOL(choice_sampler)();
    case DLRAND_OP_DROPOUT: return PATH_SYMBOL(dropout_sampler)();
    default:
      if (info->writes_keys) return PATH_SYMBOL(key_sampler)(op);
      return PATH_SYMBOL(tabled_sampler)(info->family == DLRAND_FAMILY_DISCRETE ||
                                         type == DLRAND_FLOAT64);
  }
}

static row_sampler *foreign_row_sampler(generator_id id, row_method kind, bool wide) {
  if (kind == ROWS_RANKED) return wide ? PATH_SYMBOL(rank_scores_64) : PATH_SYMBOL(rank_scores_32);
  if (kind != ROWS_SEARCHED) return PATH_SYMBOL(follow_sorted);
  if (id == NX) return wide ? PATH_SYMBOL(search_scan_64) : PATH_SYMBOL(search_scan_32);
  return wide ? PATH_SYMBOL(find_best_64) : PATH_SYMBOL(find_best_32);
}

row_sampler *PATH_SYMBOL(find_row_sampler)(generator_id id, row_method kind, bool wide) {
  if (id != PHILOX) return foreign_row_sampler(id, kind, wide);
  switch (kind) {
    case ROWS_DIRICHLET: return wide ? PATH_SYMBOL(dirichlet_64) : PATH_SYMBOL(dirichlet_32);
    case ROWS_CORRELATED: return wide ? PATH_SYMBOL(correlate_64) : PATH_SYMBOL(correlate_32);
    case ROWS_MULTINOMIAL: return PATH_SYMBOL(multinomial);
    case ROWS_SEARCHED: return wide ? PATH_SYMBOL(search_64) : PATH_SYMBOL(search_32);
    case ROWS_RANKED: return PATH_SYMBOL(rank);
    case ROWS_EVEN: return PATH_SYMBOL(choose_evenly);
    default: return PATH_SYMBOL(permute);
  }
}
