// dirichlet. An attempt batch holds several short rows, or a part of a long one, which is then
// drawn again for each of the three sweeps: the greatest boost, the sum, and the shares.
#include "rows.h"
#include "samplers/attempts.h"

#define DR_BITS 32
#include "width/dirichlet.h"
#undef DR_BITS
#define DR_BITS 64
#include "width/dirichlet.h"

row_sampler ISA_SYMBOL(dirichlet_sampler)(const row_plan *plan) {
  return (row_sampler){.fill = plan->wide ? fill_64 : fill_32,
                       .sample_cost = components_cost(plan)};
}
