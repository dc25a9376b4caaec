// The probes of one width. Each gives the op's value with its standard parameters.

static const dlrand_rounding DR_OWN(own_format) = {DR_EITHER(DLRAND_FORMAT_F32, DLRAND_FORMAT_F64),
                                                   false};

static DR_REAL DR_OWN(unit)(DR_WORD word) {
  return DR(top_unit)(word, DR_OWN(own_format));
}

static DR_REAL DR_OWN(signed_unit)(DR_WORD word) {
  return DR(signed_unit)(DR_OWN(unit)(word), DR_OWN(own_format));
}

static DR_REAL DR_OWN(normal_of)(DR_REAL u) {
  return DR(jax_normal)(u, DR(jax_depth)(u), DR_OWN(own_format));
}

static DR_REAL DR_OWN(cauchy_of)(DR_WORD word) {
  const DR_TYPE(affine_law) law = DR(prepare_affine)(
      (DR_REAL[]){DR_K(0.), DR_K(1.)}, (dlrand_output){.format = DR_OWN(own_format).format});
  return DR(try_cauchy)(&law, &(DR_TYPE(draws)){.at = {word}}).value;
}

// A normal is its radius at the angle 0, and its cosine or sine at the radius 1.
PROBE(radius, DR(radius)(word))
PROBE(cosine, DR(cos_sin)(word).first)
PROBE(sine, DR(cos_sin)(word).second)
PROBE(exponential, DR(standard_exponential)(word))
PROBE(gumbel, DR(standard_gumbel)(DR(standard_exponential)(word)))
PROBE(cauchy, DR_OWN(cauchy_of)(word))
PROBE(lognormal, DR(exp)(DR(as_f)(word))) // The word is its mean, and its std is 0.
PROBE(jax_normal, DR_OWN(normal_of)(DR_OWN(signed_unit)(word)))
PROBE(jax_exponential, DR(jax_exponential)(DR_OWN(unit)(word), DR_OWN(own_format)))
PROBE(jax_gumbel, DR(jax_gumbel)(DR_OWN(unit)(word), DR_OWN(own_format)))
