// The part of rows.c that is included once for each width.

static DR_REAL DR_OWN(row_entry)(const row_state *row, uint32_t which, int64_t line, int64_t j) {
  return DR_OWN(narrowed)(row_entry(row, which, line, j));
}

static void DR_OWN(dirichlet)(const row_state *row) {
  entry *table = row->table;
  DR_REAL top = DR(lowest_top)();
  for (int64_t j = 0; j < row->classes; j++) {
    const DR_TYPE(variate) drawn = DR(component_at)(component_stream(row), (uint64_t)j,
                                                    DR_OWN(row_entry)(row, 0, 0, j), row->out);
    table[j] = (entry){.first = drawn.body, .second = drawn.boost};
    top = DR_MAX(drawn.boost, top);
  }
  DR_TYPE(total) total = {0, 0, 0};
  for (int64_t j = 0; j < row->classes; j++) {
    table[j].first = DR(relative_size)((DR_REAL)table[j].first, (DR_REAL)table[j].second, top);
    total = DR(add_to_total)(total, (DR_REAL)table[j].first);
  }
  for (int64_t j = 0; j < row->classes; j++) {
    const DR_REAL share = DR(share)((DR_REAL)table[j].first, total.top, total.rest, row->out);
    store_component(row, j, DR_OWN(real_bits)(share, row->out.format));
  }
}

static void DR_OWN(correlate)(const row_state *row) {
  for (int64_t j = 0; j < row->classes; j++) {
    row->table[j].first =
        DR(as_f)(DR(draws_at)(component_stream(row), (uint64_t)j, 0, row->domain, DLRAND_Z0).at[0]);
    DR_REAL sum = DR_OWN(row_entry)(row, 0, 0, j);
    for (int64_t k = 0; k <= j; k++)
      sum = DR_FMA(DR_OWN(row_entry)(row, 1, j, k), (DR_REAL)row->table[k].first, sum);
    store_component(row, j,
                    DR_OWN(real_bits)(DR(finish_correlated)(sum, row->out), row->out.format));
  }
}

// A bad row leaves every sum at 0.
static void DR_OWN(sum_weights)(const row_state *row, bool logits) {
  const uint32_t which = logits ? 0 : 1;
  const DR_REAL temperature =
      logits ? DR_OWN(narrowed)(real_param(row->request, &row->at, 1, 0)) : 1;
  DR_REAL top = DR(lowest_top)();
  for (int64_t j = 0; j < row->classes; j++)
    top = DR(raise_top)(top, DR_OWN(row_entry)(row, which, 0, j), logits);
  const bool good = DR(is_good_top)(top, logits) &&
                    DR(allows)(DLRAND_KIND_TEMPERATURE, temperature, temperature, row->out);
  uint64_t sum = 0;
  for (int64_t j = 0; j < row->classes; j++) {
    const DR_TYPE(limbs) weight = DR(fix_weight)(DR(relative_weight)(
        DR_OWN(row_entry)(row, which, 0, j), top, DR(inverse_temperature)(temperature), logits));
    sum += good ? DR(join_limbs)(weight.high, weight.low) : 0;
    row->table[j].order = sum;
  }
}

static uint64_t DR_OWN(searched_class)(const row_state *row, bool logits) {
  if (row->is_stale) DR_OWN(sum_weights)(row, logits);
  const uint64_t total = row->table[row->classes - 1].order;
  const uint64_t target = dlrand_scalar_mul_high64(
      long_word(row, row->at.index, logits ? 0 : DLRAND_CHOICE_SEARCHED), total);
  int64_t passed = 0;
  for (int64_t step = (int64_t)1 << (63 - __builtin_clzll((uint64_t)row->classes)); step; step /= 2)
    if (passed + step < row->classes && row->table[passed + step - 1].order <= target)
      passed += step;
  return total ? (uint64_t)passed : marker;
}
