// Filling a tile with any op that has a rejection kernel.
#include "elementwise.h"
#include "samplers/attempts.h"

static void read_params(const struct tile *tile, bool wide, attempt_batch *attempts) {
  const int count = (int)tile->plan->request->param_count;
  attempts->varying = tile->params_vary ? count : 0;
  for (int i = 0; i < count; i++) {
    if (tile->params_vary)
      gather_reals(tile, i, wide, &attempts->params[i]);
    else if (wide)
      store_f64(&attempts->params[i], dlrand_splat_f64(tile_real(tile, i)));
    else
      store_f32(&attempts->params[i], dlrand_splat_f32((float)tile_real(tile, i)));
  }
}

static void fill(const struct tile *tile) {
  const dlrand_request *request = tile->plan->request;
  const bool wide = tile->plan->lane_shift == 1;
  const bool counts = dlrand_describe_op(request->op)->family == DLRAND_FAMILY_DISCRETE;
  const bool narrows = counts || request->out->dtype.bits == 16;
  const rejection_kernel kernel = find_rejection_kernel(request->op, wide);
  attempt_batch attempts;
  slot_array whole;
  attempts.out = tile->plan->out;
  attempts.values = narrows ? (char *)&whole : tile->values;
  attempts.second_output = NULL;
  read_params(tile, wide, &attempts);
  run_attempts(&kernel, &tile->span, dlrand_domain_of(request->op), &attempts);
  const int64_t slots = tile->span.blocks << tile->plan->lane_shift;
  if (counts)
    narrow_counts(whole.f64, slots, attempts.out, dlrand_element_bytes(request->out), tile->values);
  else if (narrows)
    narrow_reals(whole.f32, slots, attempts.out.format, tile->values);
}

struct sampler ISA_SYMBOL(rejection_sampler)(bool wide) {
  return (struct sampler){.fill = fill, .lane_shift = wide ? 1 : 2, .most_blocks = ATTEMPT_BLOCKS};
}
