#include "batch.h"
#include "keys.h"
#include "samplers/rows/shuffle.h"

#include <dlrand/kernel/permutation.h>

// A walk over the inner axes, and then the outer ones. It has at least one axis.
typedef struct cursor {
  position place;
  int64_t table_number;
  int rank, inner_rank;
  const plan_axis *axes[DLRAND_MAX_RANK];
  int64_t coordinates[DLRAND_MAX_RANK];
} cursor;

static void seek(const row_plan *plan, int64_t sample, cursor *walk) {
  static const plan_axis lone = {.extent = 1};
  walk->place = plan->start;
  walk->table_number = sample / plan->samples_per_table;
  walk->inner_rank = plan->inner.count;
  walk->rank = plan->inner.count + plan->outer.count;
  walk->axes[0] = &lone;
  walk->coordinates[0] = 0;
  for (int i = 0; i < walk->rank; i++) {
    walk->axes[i] =
        i < walk->inner_rank ? &plan->inner.at[i] : &plan->outer.at[i - walk->inner_rank];
    walk->coordinates[i] = sample % walk->axes[i]->extent;
    sample /= walk->axes[i]->extent;
    advance(&walk->place, walk->axes[i], walk->coordinates[i]);
  }
}

// `steps` do not pass the end of the first axis.
static void move_on(cursor *walk, int64_t steps) {
  for (int i = 0; i < walk->rank; i++, steps = 1) {
    if (i == walk->inner_rank) walk->table_number += steps;
    const bool wraps = walk->coordinates[i] + steps == walk->axes[i]->extent;
    if (wraps) steps = -walk->coordinates[i];
    walk->coordinates[i] += steps;
    advance(&walk->place, walk->axes[i], steps);
    if (!wraps) return;
  }
}

static bool is_read(const row_plan *plan, int slot) {
  if (plan->request->flags & DLRAND_INDEPENDENT) return true;
  return slot < AT_PARAM ? slot != AT_KEY
                         : dlrand_param_tensor(plan->request, (uint32_t)(slot - AT_PARAM)) != NULL;
}

// Adds `count` samples along the first axis.
static void add_samples(const cursor *walk, key_source keys, int64_t count, struct batch *batch) {
  const position place = walk->place, step = walk->axes[0]->step;
  const int64_t first = batch->count, table = walk->table_number, table_step = !walk->inner_rank;
  for (int slot = 0; slot < SAMPLE_PLACES; slot++)
    for (int64_t i = 0, end = is_read(batch->plan, slot) ? count : 0; i < end; i++)
      batch->at[slot][first + i] = place.at[slot] + i * step.at[slot];
  for (int64_t i = 0; i < count; i++) batch->table_numbers[first + i] = table + i * table_step;
  block_address key = load_address(keys, place.at[AT_KEY], 0);
  for (int64_t i = 0; i < count; i++) {
    if (step.at[AT_KEY]) key = load_address(keys, place.at[AT_KEY] + i * step.at[AT_KEY], 0);
    batch->keys[first + i] = key;
  }
  batch->count += count;
}

DLRAND_FN void copy_indices(const struct batch *batch, size_t bytes) {
  char *out = dlrand_first_element(batch->plan->request->out);
  for (int64_t i = 0, count = batch->count; i < count; i++)
    memcpy(out + batch->at[AT_OUT][i], &batch->indices[i], bytes);
}

static void store_indices(const struct batch *batch) {
  switch (dlrand_element_bytes(batch->plan->request->out)) {
    case 1: copy_indices(batch, 1); break;
    case 2: copy_indices(batch, 2); break;
    case 4: copy_indices(batch, 4); break;
    default: copy_indices(batch, 8); break;
  }
}

void fill_samples(const row_plan *plan, row_sampler *sampler, int64_t first, int64_t end,
                  row_table *table) {
  const key_source keys = find_keys(plan->request);
  cursor walk;
  seek(plan, first, &walk);
  struct batch batch;
  batch.plan = plan;
  batch.table = table;
  for (; first < end; first += batch.count) {
    const int64_t wanted = end - first < BATCH_SAMPLES ? end - first : BATCH_SAMPLES;
    for (batch.count = 0; batch.count < wanted;) {
      const int64_t room = wanted - batch.count, left = walk.axes[0]->extent - walk.coordinates[0];
      add_samples(&walk, keys, room < left ? room : left, &batch);
      move_on(&walk, room < left ? room : left);
    }
    memset(batch.keys + batch.count, 0, (size_t)(-batch.count & 15) * sizeof *batch.keys);
    sampler(&batch);
    if (plan->algorithm == ROWS_SHUFFLED)
      copy_shuffled(&batch);
    else if (!dlrand_describe_op(plan->request->op)->event_rank)
      store_indices(&batch);
  }
}

// A draw recomputes its chunk, and a sum costs about as much as 64 weights do.
int64_t search_chunk(const row_plan *plan) {
  if (plan->samples_per_table < plan->classes / 64) return 256;
  return plan->classes > 65536 ? 32 : 1;
}

static uint64_t threefry_table_bytes(const row_plan *plan) {
  const uint64_t classes = (uint64_t)plan->classes;
  if (plan->algorithm == ROWS_SEARCHED) return plan->generator == NX ? classes * sizeof(double) : 0;
  return 2 * sizeof(uint64_t) *
         (plan->algorithm == ROWS_PERMUTED ? plan->request->params[0].value.u64 : classes);
}

uint64_t table_bytes(const row_plan *plan) {
  if (plan->generator != PHILOX) return threefry_table_bytes(plan);
  if (plan->algorithm == ROWS_RANKED) return (uint64_t)ranks_kept(plan) * sizeof(ranked_class);
  if (plan->algorithm != ROWS_SEARCHED) return 0;
  return (uint64_t)((plan->classes - 1) / search_chunk(plan) + 1) * sizeof(uint64_t);
}

static const char *param_element(const struct batch *batch, int64_t sample, int param) {
  return dlrand_param_tensor(batch->plan->request, (uint32_t)param)
             ? sample_address(batch, sample, param)
             : NULL;
}

double sample_real(const struct batch *batch, int64_t sample, int param) {
  return dlrand_real_value(&batch->plan->request->params[param],
                           param_element(batch, sample, param));
}

uint64_t sample_population(const struct batch *batch, int64_t sample) {
  const row_plan *plan = batch->plan;
  if (plan->algorithm == ROWS_SHUFFLED) return (uint64_t)plan->classes;
  return dlrand_population(
      dlrand_integer_value(plan->request->params, param_element(batch, sample, 0)), plan->out.most);
}

DLRAND_FN void copy_components(char *to, int64_t step, const char *values, int64_t count,
                               int64_t bytes) {
  for (int64_t i = 0; i < count; i++) memcpy(to + i * step, values + i * bytes, (size_t)bytes);
}

void store_components(const struct batch *batch, int64_t sample, int64_t first, int64_t count,
                      const char *values) {
  const DLTensor *out = batch->plan->request->out;
  const int64_t step = batch->plan->out_step, bytes = dlrand_element_bytes(out);
  char *to = dlrand_first_element(out) + batch->at[AT_OUT][sample] + first * step;
  if (step == bytes && count > 16) {
    memcpy(to, values, (size_t)(count * bytes));
    return;
  }
  switch (bytes) {
    case 1: copy_components(to, step, values, count, 1); break;
    case 2: copy_components(to, step, values, count, 2); break;
    case 4: copy_components(to, step, values, count, 4); break;
    default: copy_components(to, step, values, count, 8); break;
  }
}
