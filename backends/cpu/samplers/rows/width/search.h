// search.c's part for each width.

#define CHUNK 256 // Classes: the longest chunk.

// Whole vectors of the row from `first` on, in place if they can be. Entries past the end of the
// row have no weight.
DLRAND_FN const char *DR_OWN(view_classes)(const struct batch *batch, int64_t sample, int64_t first,
                                           int64_t count, bool logits, DR_SCALAR *copy) {
  const row_plan *plan = batch->plan;
  if (count % DR_LANES == 0 && plan->class_step == sizeof *copy &&
      batch_tensor(batch, plan->row_param)->dtype.bits == DR_BITS)
    return sample_address(batch, sample, plan->row_param) + first * plan->class_step;
  DR_STORE(copy + (count - 1) / DR_LANES * DR_LANES, logits ? DR(lowest_top)() : DR_K(0.));
  read_classes(batch, sample, first, count, DR_WIDE, copy);
  return (const char *)copy;
}

DLRAND_FN DR_SCALAR DR_OWN(find_top)(const struct batch *batch, int64_t sample, bool logits) {
  VECTOR_ALIGNED DR_SCALAR copy[CHUNK];
  DR_REAL top = DR(lowest_top)();
  for (int64_t first = 0; first < batch->plan->classes; first += CHUNK) {
    const int64_t count = at_most(batch->plan->classes - first, CHUNK);
    const char *entries = DR_OWN(view_classes)(batch, sample, first, count, logits, copy);
    for (int64_t i = 0; i < count; i += DR_LANES)
      top = DR(raise_top)(top, DR_LOAD(entries + i * (DR_BITS / 8)), logits);
  }
  DR_STORE(copy, top);
  for (int lane = 1; lane < DR_LANES; lane++) copy[0] = copy[lane] > copy[0] ? copy[lane] : copy[0];
  return copy[0];
}

DLRAND_FN DR_TYPE(limbs) DR_OWN(weigh)(const row_table *table, const char *entries, int64_t i,
                                       bool logits) {
  return DR(fix_weight)(
      DR(relative_weight)(DR_LOAD(entries + i * (DR_BITS / 8)), DR(splat_f)((DR_SCALAR)table->top),
                          DR(splat_f)((DR_SCALAR)table->inverse_temperature), logits));
}

DLRAND_FN uint64_t DR_OWN(sum_weights)(row_table table, const char *entries, int64_t count,
                                       bool logits) {
  DR_TYPE(limbs) sum = {DR(splat_u)(0), DR(splat_u)(0)};
  int64_t i = 0;
  for (; i + 4L * DR_LANES <= count; i += 4L * DR_LANES) {
    UNROLL
    for (int64_t chain = 0; chain < 4; chain++)
      sum = DR(add_limbs)(sum, DR_OWN(weigh)(&table, entries, i + chain * DR_LANES, logits));
  }
  for (; i < count; i += DR_LANES)
    sum = DR(add_limbs)(sum, DR_OWN(weigh)(&table, entries, i, logits));
  DR(u) highs[DR_LANES], lows[DR_LANES], high = 0, low = 0;
  memcpy(highs, &sum.high, sizeof highs);
  memcpy(lows, &sum.low, sizeof lows);
  for (int lane = 0; lane < DR_LANES; lane++) {
    high += highs[lane];
    low += lows[lane];
  }
  return DR(join_limbs)(high, low);
}

// Writes the running sum after each class, from `sum` on.
DLRAND_FN void DR_OWN(list_sums)(row_table table, const char *entries, int64_t count, bool logits,
                                 uint64_t sum, uint64_t *sums) {
  VECTOR_ALIGNED DR(u) highs[CHUNK], lows[CHUNK];
  for (int64_t i = 0; i < count; i += DR_LANES) {
    const DR_TYPE(limbs) weight = DR_OWN(weigh)(&table, entries, i, logits);
    memcpy(highs + i, &weight.high, sizeof weight.high);
    memcpy(lows + i, &weight.low, sizeof weight.low);
  }
  for (int64_t i = 0; i < count; i++) sums[i] = sum += DR(join_limbs)(highs[i], lows[i]);
}

DLRAND_FN void DR_OWN(build_sums)(const struct batch *batch, int64_t sample, int64_t chunk,
                                  bool logits) {
  const row_plan *plan = batch->plan;
  row_table *table = batch->table;
  const DR_REAL top = DR(splat_f)(DR_OWN(find_top)(batch, sample, logits));
  const DR_REAL temperature = DR(splat_f)(logits ? (DR_SCALAR)sample_real(batch, sample, 1) : 1);
  table->top = DR_OWN(first_lane)(top);
  table->inverse_temperature = DR_OWN(first_lane)(DR(inverse_temperature)(temperature));
  table->total = 0;
  if (!DR(any)(DR(is_good_top)(top, logits) &
               DR(allows)(DLRAND_KIND_TEMPERATURE, temperature, temperature, plan->out)))
    return;
  VECTOR_ALIGNED DR_SCALAR copy[CHUNK];
  uint64_t *sums = table->memory, total = 0;
  const int64_t step = chunk > 1 ? chunk : CHUNK;
  for (int64_t first = 0; first < plan->classes; first += step) {
    const int64_t count = at_most(plan->classes - first, step);
    const char *entries = DR_OWN(view_classes)(batch, sample, first, count, logits, copy);
    if (chunk > 1) {
      *sums++ = total += DR_OWN(sum_weights)(*table, entries, count, logits);
    } else {
      DR_OWN(list_sums)(*table, entries, count, logits, total, sums + first);
      total = sums[first + count - 1];
    }
  }
  table->total = total;
}

// The last sum is above the target. The comparisons are unpredictable, so they take no branch.
static inline int64_t DR_OWN(first_above)(const uint64_t *sums, int64_t count, uint64_t target) {
  int64_t first = 0;
  for (; count > 1; count -= count / 2)
    first += sums[first + count / 2 - 1] <= target ? count / 2 : 0;
  return first;
}

DLRAND_FN uint64_t DR_OWN(find_class)(const struct batch *batch, int64_t sample, int64_t chunk,
                                      int64_t chunks, bool logits, uint64_t target) {
  const uint64_t *sums = batch->table->memory;
  const int64_t number = DR_OWN(first_above)(sums, chunks, target), first = number * chunk;
  if (chunk == 1) return (uint64_t)first;
  VECTOR_ALIGNED DR_SCALAR copy[CHUNK];
  uint64_t within[CHUNK];
  const int64_t count = at_most(batch->plan->classes - first, chunk);
  DR_OWN(list_sums)
  (*batch->table, DR_OWN(view_classes)(batch, sample, first, count, logits, copy), count, logits,
   number ? sums[number - 1] : 0, within);
  return (uint64_t)(first + DR_OWN(first_above)(within, count, target));
}

DLRAND_FN void DR_OWN(search_rows)(struct batch *batch, bool logits) {
  const int64_t chunk = search_chunk(batch->plan), chunks = (batch->plan->classes - 1) / chunk + 1;
  draw_samples(batch, 1);
  for (int64_t i = 0; i < batch->count; i++) {
    if (takes_new_table(batch, i)) DR_OWN(build_sums)(batch, i, chunk, logits);
    const uint64_t total = batch->table->total;
    const uint64_t word = dlrand_block_long(
        dlrand_make_block(batch->keys[i].seed, batch->keys[i].counter), batch->at[AT_INDEX][i] & 1);
    batch->indices[i] = total ? DR_OWN(find_class)(batch, i, chunk, chunks, logits,
                                                   dlrand_scalar_mul_high64(word, total))
                              : UINT64_MAX;
  }
}

static void DR_OWN(fill)(struct batch *batch) {
  if (batch->plan->request->op == DLRAND_OP_CATEGORICAL)
    DR_OWN(search_rows)(batch, true);
  else
    DR_OWN(search_rows)(batch, false);
}

#undef CHUNK
