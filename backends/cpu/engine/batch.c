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

static void seek(const row_plan *layout, int64_t sample, cursor *walk) {
  static const plan_axis lone = {.extent = 1};
  walk->place = layout->start;
  walk->table_number = sample / layout->samples_per_table;
  walk->inner_rank = layout->inner.count;
  walk->rank = layout->inner.count + layout->outer.count;
  walk->axes[0] = &lone;
  walk->coordinates[0] = 0;
  for (int i = 0; i < walk->rank; i++) {
    walk->axes[i] =
        i < walk->inner_rank ? &layout->inner.at[i] : &layout->outer.at[i - walk->inner_rank];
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

static bool is_read(const row_plan *layout, int slot) {
  if (layout->request->flags & DLRAND_INDEPENDENT) return true;
  return slot < AT_PARAM
             ? slot != AT_KEY
             : dlrand_param_tensor(layout->request, (uint32_t)(slot - AT_PARAM)) != NULL;
}

// Adds `count` samples along the first axis.
static void add_samples(const cursor *walk, key_source keys, int64_t count, batch *samples) {
  const position place = walk->place, step = walk->axes[0]->step;
  const int64_t first = samples->count, table = walk->table_number, table_step = !walk->inner_rank;
  for (int slot = 0; slot < SAMPLE_PLACES; slot++)
    for (int64_t i = 0, end = is_read(samples->layout, slot) ? count : 0; i < end; i++)
      samples->at[slot][first + i] = place.at[slot] + i * step.at[slot];
  for (int64_t i = 0; i < count; i++) samples->table_numbers[first + i] = table + i * table_step;
  block_address key = load_address(keys, place.at[AT_KEY], 0);
  for (int64_t i = 0; i < count; i++) {
    if (step.at[AT_KEY]) key = load_address(keys, place.at[AT_KEY] + i * step.at[AT_KEY], 0);
    samples->keys[first + i] = key;
  }
  samples->count += count;
}

DLRAND_FN void copy_indices(const batch *samples, size_t bytes) {
  char *out = dlrand_first_element(samples->layout->request->out);
  for (int64_t i = 0, count = samples->count; i < count; i++)
    memcpy(out + samples->at[AT_OUT][i], &samples->indices[i], bytes);
}

static void store_indices(const batch *samples) {
  switch (dlrand_element_bytes(samples->layout->request->out)) {
    case 1: copy_indices(samples, 1); break;
    case 2: copy_indices(samples, 2); break;
    case 4: copy_indices(samples, 4); break;
    default: copy_indices(samples, 8); break;
  }
}

void fill_samples(const row_plan *layout, row_sampler *method, int64_t first, int64_t end,
                  row_table *table) {
  const key_source keys = find_keys(layout->request);
  cursor walk;
  seek(layout, first, &walk);
  batch samples;
  samples.layout = layout;
  samples.table = table;
  for (; first < end; first += samples.count) {
    const int64_t wanted = end - first < BATCH_SAMPLES ? end - first : BATCH_SAMPLES;
    for (samples.count = 0; samples.count < wanted;) {
      const int64_t room = wanted - samples.count,
                    left = walk.axes[0]->extent - walk.coordinates[0];
      add_samples(&walk, keys, room < left ? room : left, &samples);
      move_on(&walk, room < left ? room : left);
    }
    memset(samples.keys + samples.count, 0, (size_t)(-samples.count & 15) * sizeof *samples.keys);
    method(&samples);
    if (layout->method == ROWS_SHUFFLED)
      copy_shuffled(&samples);
    else if (!dlrand_describe_op(layout->request->op)->event_rank)
      store_indices(&samples);
  }
}

// A draw recomputes its chunk, and a sum costs about as much as 64 weights do.
int64_t search_chunk(const row_plan *layout) {
  if (layout->samples_per_table < layout->classes / 64) return 256;
  return layout->classes > 65536 ? 32 : 1;
}

static uint64_t foreign_table_bytes(const row_plan *layout) {
  const uint64_t classes = (uint64_t)layout->classes;
  if (layout->method == ROWS_SEARCHED)
    return layout->generator == NX ? classes * sizeof(double) : 0;
  return 2 * sizeof(uint64_t) *
         (layout->method == ROWS_PERMUTED ? layout->request->params[0].value.u64 : classes);
}

uint64_t table_bytes(const row_plan *layout) {
  if (layout->generator != PHILOX) return foreign_table_bytes(layout);
  if (layout->method == ROWS_RANKED) return (uint64_t)ranks_kept(layout) * sizeof(ranked_class);
  if (layout->method != ROWS_SEARCHED) return 0;
  return (uint64_t)((layout->classes - 1) / search_chunk(layout) + 1) * sizeof(uint64_t);
}

static const char *param_element(const batch *samples, int64_t sample, int param) {
  return dlrand_param_tensor(samples->layout->request, (uint32_t)param)
             ? sample_address(samples, sample, param)
             : NULL;
}

double sample_real(const batch *samples, int64_t sample, int param) {
  return dlrand_real_value(&samples->layout->request->params[param],
                           param_element(samples, sample, param));
}

uint64_t sample_population(const batch *samples, int64_t sample) {
  const row_plan *layout = samples->layout;
  if (layout->method == ROWS_SHUFFLED) return (uint64_t)layout->classes;
  return dlrand_population(
      dlrand_integer_value(layout->request->params, param_element(samples, sample, 0)),
      layout->out.most);
}

DLRAND_FN void copy_components(char *to, int64_t step, const char *values, int64_t count,
                               int64_t bytes) {
  for (int64_t i = 0; i < count; i++) memcpy(to + i * step, values + i * bytes, (size_t)bytes);
}

void store_components(const batch *samples, int64_t sample, int64_t first, int64_t count,
                      const char *values) {
  const DLTensor *out = samples->layout->request->out;
  const int64_t step = samples->layout->out_step, bytes = dlrand_element_bytes(out);
  char *to = dlrand_first_element(out) + samples->at[AT_OUT][sample] + first * step;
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
