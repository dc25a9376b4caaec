// threefry's ops that compute with floats. A unit is an element, or a categorical sample.

DEVICE_FN DR_REAL DR_OWN(threefry_unit)(const launch *job, dlrand_words key, dlrand_u64 index) {
  const dlrand_words block = threefry_block(job, key, index);
  return DR(top_unit)(DR_EITHER(block.first ^ block.second, join_words(block)),
                      launch_rounding(job));
}

DEVICE_FN dlrand_u64 DR_OWN(best_class)(const launch *job, buffers data, launch_place row,
                                        dlrand_words key) {
  const dlrand_rounding to = launch_rounding(job);
  const dlrand_u64 classes = (dlrand_u64)job->rows.classes;
  DR_REAL best_score = DR(lowest_top)();
  dlrand_u64 best = 0;
  bool has_weight = false;
  for (dlrand_u64 j = 0; j < classes; j++) {
    const DR_REAL logit =
        DR_OWN(load_entry)(job, data, row, 0, (dlrand_i64)j * job->rows.class_step);
    if (!DR_AT_MOST(logit, logit)) return ~(dlrand_u64)0;
    has_weight |= logit > DR(lowest_top)();
    const DR_REAL score = DR(round_as)(
        DR(jax_gumbel)(DR_OWN(threefry_unit)(job, key, (dlrand_u64)row.index * classes + j), to) +
            logit,
        to);
    best = score > best_score ? j : best;
    best_score = DR_MAX(score, best_score);
  }
  return has_weight ? best : ~(dlrand_u64)0;
}

DEVICE_FN void DR_OWN(threefry_real_unit)(const launch *job, buffers data, launch_place row) {
  const dlrand_words key = load_threefry_key(job, data, row);
  const dlrand_rounding to = launch_rounding(job);
  const dlrand_u32 op = job->op;
  if (op == DLRAND_CODE_CATEGORICAL) {
    store_element(job, data, row, DR_OWN(best_class)(job, data, row, key));
    return;
  }
  const DR_REAL first = DR_OWN(load_real)(job, data, row, row.unit, 0, DLRAND_KIND_NUMBER);
  const DR_REAL second = DR_OWN(load_real)(job, data, row, row.unit, 1, DLRAND_KIND_NUMBER);
  DR_REAL x = DR_OWN(threefry_unit)(job, key, (dlrand_u64)(row.index + row.unit));
  if (op == DLRAND_CODE_EXPONENTIAL) x = DR(jax_exponential)(x, to);
  if (op == DLRAND_CODE_GUMBEL) x = DR(jax_gumbel)(x, to);
  if (op == DLRAND_CODE_NORMAL) {
    const DR_REAL u = DR(signed_unit)(x, to);
    x = DR(jax_normal)(u, DR(jax_depth)(u), to);
  }
  if (op == DLRAND_CODE_BERNOULLI)
    store_element(job, data, row, x < first ? job->one : 0);
  else
    store_element(job, data, row,
                  DR_OWN(real_bits)(job, DR(apply_params)(op, x, first, second, to)));
}

DEFINE_RUN(DR_OWN(run_threefry_reals), DR_OWN(threefry_real_unit))
