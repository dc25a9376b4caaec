// Filling a tile with any op that has a method.
#include "samplers/attempts.h"
#include "samplers/convert.h"

static void read_params(const tile *piece, bool wide, trial *work) {
  const int count = (int)piece->layout->request->param_count;
  work->varying = piece->params_vary ? count : 0;
  for (int i = 0; i < count; i++) {
    if (piece->params_vary)
      gather_reals(piece, i, wide, &work->params[i]);
    else if (wide)
      store_f64(&work->params[i], dlrand_splat_f64(tile_real(piece, i)));
    else
      store_f32(&work->params[i], dlrand_splat_f32((float)tile_real(piece, i)));
  }
}

static void fill(const tile *piece) {
  const dlrand_request *request = piece->layout->request;
  const bool wide = piece->layout->lane_shift == 1;
  const bool counts = dlrand_describe_op(request->op)->family == DLRAND_FAMILY_DISCRETE;
  const bool narrows = counts || request->out->dtype.bits == 16;
  const method how = find_method(request->op, wide);
  trial work;
  slot_array whole;
  work.out = piece->layout->out;
  work.values = narrows ? (char *)&whole : piece->values;
  work.asides = NULL;
  read_params(piece, wide, &work);
  settle_span(&how, &piece->span, dlrand_domain_of(request->op), &work);
  const int64_t slots = piece->span.blocks << piece->layout->lane_shift;
  if (counts)
    narrow_counts(whole.f64, slots, work.out, dlrand_element_bytes(request->out), piece->values);
  else if (narrows)
    narrow_reals(whole.f32, slots, work.out.format, piece->values);
}

sampler PATH_SYMBOL(tabled_sampler)(bool wide) {
  return (sampler){.fill = fill, .lane_shift = wide ? 1 : 2, .most_blocks = TRIAL_BLOCKS};
}
