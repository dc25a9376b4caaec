// multivariate_normal. Each lane is a sample, so every sum keeps its specified order. The factor is
// taken in square panels, and a panel's normals are drawn again wherever they are needed.
#include "rows.h"
#include "samplers/attempts.h"

#define DR_BITS 32
#include "width/correlate.h"
#undef DR_BITS
#define DR_BITS 64
#include "width/correlate.h"

row_sampler ISA_SYMBOL(correlate_sampler)(const row_plan *plan) {
  const double classes = (double)plan->classes;
  return (row_sampler){.fill = plan->wide ? fill_64 : fill_32,
                       .sample_cost = components_cost(plan) + classes * classes / 32};
}
