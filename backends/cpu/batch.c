#include "batch.h"
#include "keys.h"
#include "shuffle.h"

#include <dlrand/kernel/permutation.h>

// A walk over the inner axes, and then the outer ones.
typedef struct cursor {
  position place;
  int64_t table_number;
  int64_t coordinates[DLRAND_MAX_RANK];
} cursor;

static const plan_axis *walked_axis(const row_plan *layout, int number) {
  const int inner = layout->inner.count;
  return number < inner ? &layout->inner.at[number] : &layout->outer.at[number - inner];
}

static void seek(const row_plan *layout, int64_t sample, cursor *walk) {
  walk->place = layout->start;
  walk->table_number = sample / layout->samples_per_table;
  for (int i = 0; i < layout->inner.count + layout->outer.count; i++) {
    const plan_axis *direction = walked_axis(layout, i);
    walk->coordinates[i] = sample % direction->extent;
    sample /= direction->extent;
    advance(&walk->place, direction, walk->coordinates[i]);
  }
}

static inline void step(const row_plan *layout, cursor *walk) {
  for (int i = 0; i < layout->inner.count + layout->outer.count; i++) {
    const plan_axis *direction = walked_axis(layout, i);
    walk->table_number += i == layout->inner.count;
    if (++walk->coordinates[i] < direction->extent) {
      advance(&walk->place, direction, 1);
      return;
    }
    walk->coordinates[i] = 0;
    advance(&walk->place, direction, 1 - direction->extent);
  }
}

DLRAND_FN void copy_indices(const batch *samples, size_t bytes) {
  char *out = dlrand_first_element(samples->layout->request->out);
  for (int64_t i = 0; i < samples->count; i++)
    memcpy(out + samples->at[i].at[AT_OUT], &samples->indices[i], bytes);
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
  cursor walk = {0};
  seek(layout, first, &walk);
  batch samples;
  samples.layout = layout;
  samples.table = table;
  for (; first < end; first += samples.count) {
    samples.count = end - first < BATCH_SAMPLES ? end - first : BATCH_SAMPLES;
    for (int64_t i = 0; i < samples.count; i++, step(layout, &walk)) {
      samples.at[i] = walk.place;
      samples.table_numbers[i] = walk.table_number;
      samples.keys[i] = load_address(keys, walk.place.at[AT_KEY], 0);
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

uint64_t table_bytes(const row_plan *layout) {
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
  char *to = dlrand_first_element(out) + samples->at[sample].at[AT_OUT] + first * step;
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
