// The part of threefry.c that is included once for each width.

static DR_REAL DR_OWN(nx_minus_log)(DR_REAL x, dlrand_rounding to) {
  return DR(round_as)(DR_OWN(narrowed)(-dlrand_log_of_weight(x)), to);
}

// What dlrand_apply_params takes.
static DR_REAL DR_OWN(standard_value)(uint32_t op, DR_REAL unit, dlrand_rounding to) {
  if (op == DLRAND_OP_UNIFORM) return unit;
  if (op == DLRAND_OP_EXPONENTIAL) return DR(jax_exponential)(unit, to);
  if (op == DLRAND_OP_NORMAL) {
    const DR_REAL u = DR(signed_unit)(unit, to);
    return to.nx ? DR(round_as)(DR_OWN(narrowed)(dlrand_nx_erfinv(u)), to)
                 : DR(jax_normal)(u, DR(jax_depth)(u), to);
  }
  if (!to.nx) return DR(jax_gumbel)(unit, to);
  const DR_REAL u = DR(spread_unit)(unit, DR(least_normal)(to.format), 1, to);
  return DR_OWN(nx_minus_log)(DR_OWN(nx_minus_log)(u, to), to);
}

static uint64_t DR_OWN(from_unit)(const element *self) {
  const dlrand_request *request = self->request;
  const DR_REAL unit = DR(top_unit)(
      (DR_WORD)draw(self, self->key, DR_BITS == 64, self->at.index, self->run_length), self->to);
  const DR_REAL first = DR_OWN(narrowed)(real_param(request, &self->at, 0, 0));
  const DR_REAL second = DR_OWN(narrowed)(real_param(request, &self->at, 1, 0));
  if (request->op == DLRAND_OP_BERNOULLI)
    return unit < first ? dlrand_bits_of_one(dlrand_type_of(request->out->dtype)) : 0;
  const DR_REAL standard = DR_OWN(standard_value)(request->op, unit, self->to);
  return DR_OWN(real_bits)(DR(apply_params)(request->op, standard, first, second, self->to),
                           self->to.format);
}
