// A path's entries: from an op to its sampler.
#include "plugin/isa.h"
#include "rows/rows.h"

struct sampler ISA_SYMBOL(find_sampler)(generator_id id, uint32_t op, dlrand_type type) {
  if (id == XLA) return ISA_SYMBOL(xla_sampler)(op, type);
  if (id != PHILOX)
    return ISA_SYMBOL(threefry_sampler)(
        id == THREEFRY && dlrand_dtype(type).bits == 32 &&
        (op == DLRAND_OP_BITS || op == DLRAND_OP_UNIFORM || op == DLRAND_OP_NORMAL));
  const dlrand_op_info *info = dlrand_describe_op(op);
  switch (op) {
    case DLRAND_OP_BITS: return ISA_SYMBOL(bits_sampler)(type);
    case DLRAND_OP_UNIFORM: return ISA_SYMBOL(uniform_sampler)(type);
    case DLRAND_OP_NORMAL: return ISA_SYMBOL(normal_sampler)(type);
    case DLRAND_OP_RANDINT: return ISA_SYMBOL(randint_sampler)(type);
    case DLRAND_OP_BERNOULLI:
    case DLRAND_OP_RADEMACHER: return ISA_SYMBOL(bernoulli_sampler)(type);
    case DLRAND_OP_EXPONENTIAL: return ISA_SYMBOL(exponential_sampler)(type);
    case DLRAND_OP_CHOICE: return ISA_SYMBOL(choice_sampler)();
    case DLRAND_OP_DROPOUT: return ISA_SYMBOL(dropout_sampler)();
    default:
      if (info->writes_keys) return ISA_SYMBOL(key_sampler)(op);
      return ISA_SYMBOL(rejection_sampler)(info->family == DLRAND_FAMILY_DISCRETE ||
                                           type == DLRAND_FLOAT64);
  }
}

static row_sampler *threefry_row_sampler(generator_id id, row_algorithm algorithm, bool wide) {
  if (algorithm == ROWS_RANKED)
    return wide ? ISA_SYMBOL(rank_scores_64) : ISA_SYMBOL(rank_scores_32);
  if (algorithm != ROWS_SEARCHED) return ISA_SYMBOL(follow_sorted);
  if (id == NX) return wide ? ISA_SYMBOL(search_scan_64) : ISA_SYMBOL(search_scan_32);
  return wide ? ISA_SYMBOL(find_best_64) : ISA_SYMBOL(find_best_32);
}

row_sampler *ISA_SYMBOL(find_row_sampler)(generator_id id, row_algorithm algorithm, bool wide) {
  if (id != PHILOX) return threefry_row_sampler(id, algorithm, wide);
  switch (algorithm) {
    case ROWS_DIRICHLET: return wide ? ISA_SYMBOL(dirichlet_64) : ISA_SYMBOL(dirichlet_32);
    case ROWS_CORRELATED: return wide ? ISA_SYMBOL(correlate_64) : ISA_SYMBOL(correlate_32);
    case ROWS_MULTINOMIAL: return ISA_SYMBOL(multinomial);
    case ROWS_SEARCHED: return wide ? ISA_SYMBOL(search_64) : ISA_SYMBOL(search_32);
    case ROWS_RANKED: return ISA_SYMBOL(rank);
    case ROWS_EVEN: return ISA_SYMBOL(choose_evenly);
    default: return ISA_SYMBOL(permute);
  }
}
