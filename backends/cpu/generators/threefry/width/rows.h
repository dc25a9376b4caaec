// threefry's categorical, and nx's weighted choice.

static uint64_t DR_OWN(best_class)(const struct batch *batch, int64_t sample, dlrand_rounding to) {
  const row_plan *plan = batch->plan;
  VECTOR_ALIGNED DR_SCALAR noise[SLICE_SLOTS], logits[SLICE_SLOTS];
  DR_SCALAR best_score = -INFINITY;
  uint64_t best = 0;
  bool has_nan = false, has_weight = false;
  for (int64_t first = 0; first < plan->classes; first += SLICE_SLOTS) {
    const int64_t count = at_most(plan->classes - first, SLICE_SLOTS);
    slice from;
    slice_run(plan->request, false, batch->keys[sample].seed,
              (uint64_t)batch->at[AT_INDEX][sample] * (uint64_t)plan->classes + (uint64_t)first,
              count, &from);
    DR_OWN(draw_standard)(&from, 0, DLRAND_OP_GUMBEL, to, noise);
    DR_STORE(logits + (count - 1) / DR_LANES * DR_LANES, DR_K(0.));
    read_classes(batch, sample, first, count, DR_WIDE, logits);
    for (int64_t i = 0; i < count; i += DR_LANES)
      DR_STORE(noise + i, DR(round_as)(DR_LOAD(noise + i) + DR_LOAD(logits + i), to));
    for (int64_t i = 0; i < count; i++) {
      has_nan |= isnan(logits[i]);
      has_weight |= logits[i] > -INFINITY;
      if (!(noise[i] > best_score)) continue;
      best_score = noise[i];
      best = (uint64_t)(first + i);
    }
  }
  return has_weight && !has_nan ? best : UINT64_MAX;
}

static void DR_OWN(find_best)(struct batch *batch) {
  const dlrand_rounding to = rounding_of(batch->plan->request, false);
  for (int64_t i = 0; i < batch->count; i++) batch->indices[i] = DR_OWN(best_class)(batch, i, to);
}

DLRAND_FN DR_SCALAR DR_OWN(round_one)(DR_SCALAR x, dlrand_rounding to) {
  return DR_OWN(first_lane)(DR(round_as)(DR(splat_f)(x), to));
}

static bool DR_OWN(are_weights)(const DR_SCALAR *weights, int64_t count, bool *has_weight) {
  bool good = true;
  for (int64_t i = 0; i < count; i++) {
    good &= weights[i] >= 0 && weights[i] <= DR_LARGEST;
    *has_weight |= weights[i] > 0;
  }
  return good;
}

// The scan of Brent and Kung, in place. Rounding may leave it out of order, so the table keeps the
// running maximum, which first passes a target at the same class.
static void DR_OWN(scan_weights)(const struct batch *batch, int64_t sample, dlrand_rounding to) {
  const int64_t classes = batch->plan->classes;
  DR_SCALAR *sums = batch->table->memory;
  read_classes(batch, sample, 0, classes, DR_WIDE, sums);
  bool has_weight = false;
  const bool good = DR_OWN(are_weights)(sums, classes, &has_weight) && has_weight;
  int64_t reach = 1;
  for (; 2 * reach <= classes; reach *= 2)
    for (int64_t i = 2 * reach - 1; i < classes; i += 2 * reach)
      sums[i] = DR_OWN(round_one)(sums[i - reach] + sums[i], to);
  for (; reach; reach /= 2)
    for (int64_t i = 3 * reach - 1; i < classes; i += 2 * reach)
      sums[i] = DR_OWN(round_one)(sums[i - reach] + sums[i], to);
  batch->table->top = sums[classes - 1];
  batch->table->total = good && isfinite(sums[classes - 1]);
  for (int64_t i = 1; i < classes; i++) sums[i] = sums[i] > sums[i - 1] ? sums[i] : sums[i - 1];
}

static void DR_OWN(search_scan)(struct batch *batch) {
  const row_plan *plan = batch->plan;
  const dlrand_rounding to = rounding_of(plan->request, true);
  const DR_SCALAR *sums = batch->table->memory;
  for (int64_t i = 0; i < batch->count; i++)
    batch->keys[i].counter = (uint64_t)batch->at[AT_INDEX][i];
  slice parents, children;
  const block_span span = key_span(batch, batch->count);
  slice_span(&span, true, &parents);
  take_child(&parents, 1, &children);
  VECTOR_ALIGNED DR_SCALAR units[SLICE_SLOTS];
  DR_OWN(draw_units)(&children, dlrand_run_length(plan->request), to, units);
  for (int64_t i = 0; i < batch->count; i++) {
    if (takes_new_table(batch, i)) DR_OWN(scan_weights)(batch, i, to);
    const DR_SCALAR target =
        DR_OWN(round_one)((DR_SCALAR)batch->table->top * DR_OWN(round_one)(1 - units[i], to), to);
    int64_t found = 0;
    for (int64_t count = plan->classes; count > 1; count -= count / 2)
      found += sums[found + count / 2 - 1] <= target ? count / 2 : 0;
    batch->indices[i] = sums[found] > target ? (uint64_t)found : 0;
    if (!batch->table->total) batch->indices[i] = UINT64_MAX;
  }
}

static void DR_OWN(sort_scores)(const struct batch *batch, int64_t sample, dlrand_rounding to) {
  const row_plan *plan = batch->plan;
  ranked_class *order = batch->table->memory;
  VECTOR_ALIGNED DR_SCALAR noise[SLICE_SLOTS], weights[SLICE_SLOTS] = {0}, costs[SLICE_SLOTS];
  bool good = true, has_weight = false;
  for (int64_t first = 0; first < plan->classes; first += SLICE_SLOTS) {
    const int64_t count = at_most(plan->classes - first, SLICE_SLOTS);
    slice parents, children;
    slice_run(plan->request, true, batch->keys[sample].seed, (uint64_t)first, count, &parents);
    take_child(&parents, 1, &children);
    DR_OWN(draw_standard)(&children, (uint64_t)plan->classes, DLRAND_OP_GUMBEL, to, noise);
    read_classes(batch, sample, first, count, DR_WIDE, weights);
    good &= DR_OWN(are_weights)(weights, count, &has_weight);
    memcpy(costs, weights, (size_t)round_up(count, SLICE_STEP) * sizeof *costs);
    DR_OWN(nx_function)(false, to, count, costs);
    for (int64_t i = 0; i < count; i++) {
      const double score = weights[i] > 0 ? DR_OWN(round_one)(costs[i] - noise[i], to) : INFINITY;
      order[first + i] = (ranked_class){falling_rank(score), (uint64_t)(first + i)};
    }
  }
  batch->table->total = good && has_weight;
  if (batch->table->total) sort_classes(order, plan->classes);
}

static void DR_OWN(rank_scores)(struct batch *batch) {
  const ranked_class *order = batch->table->memory;
  for (int64_t i = 0; i < batch->count; i++) {
    if (takes_new_table(batch, i))
      DR_OWN(sort_scores)(batch, i, rounding_of(batch->plan->request, true));
    batch->indices[i] = batch->table->total ? order[batch->at[AT_INDEX][i]].index : UINT64_MAX;
  }
}
