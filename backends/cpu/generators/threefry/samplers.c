// The generators threefry and nx, which have JAX's samplers and Nx's. Each slot is a block.
#include "ciphers/threefry.h"
#include "common/ops.h"
#include "generators/generator.h"
#include "nx_short_runs.h"
#include "samplers/elementwise/ranges.h"
#include "sorted.h"

static dlrand_rounding rounding_of(const dlrand_request *request, bool nx) {
  return (dlrand_rounding){arithmetic_format(request), nx};
}

static dlrand_block find_run_length(const dlrand_request *request) {
  return dlrand_make_block(dlrand_run_length(request), 0);
}

// Only nx prepares it, and only its draws depend on it.
static uint64_t run_length(const struct plan *plan) {
  return dlrand_block_half(plan->prepared, 0);
}

DLRAND_FN void copy_low_bytes(char *to, const char *from, int64_t count, size_t pitch,
                              size_t bytes) {
  for (size_t i = 0; i < (size_t)count; i++) memcpy(to + i * bytes, from + i * pitch, bytes);
}

// The output's elements are no wider than `pitch`.
DLRAND_FN void store_integers(const struct tile *tile, const void *values, size_t pitch) {
  switch (dlrand_element_bytes(tile->plan->request->out)) {
    case 1: copy_low_bytes(tile->values, values, tile->span.blocks, pitch, 1); break;
    case 2: copy_low_bytes(tile->values, values, tile->span.blocks, pitch, 2); break;
    case 4: copy_low_bytes(tile->values, values, tile->span.blocks, pitch, 4); break;
    default: copy_low_bytes(tile->values, values, tile->span.blocks, pitch, pitch); break;
  }
}

// An integer that falls as the score rises.
static uint64_t falling_rank(double score) {
  uint64_t bits = 0;
  score += 0; // Both zeros are one score.
  memcpy(&bits, &score, sizeof bits);
  return bits >> 63 ? bits : bits ^ INT64_MAX;
}

// In stages, whose short chains a processor overlaps far better than one long one.
static void take_nx_erfinv(double *values, int64_t count) {
  VECTOR_ALIGNED double exponents[SLICE_SLOTS], fractions[SLICE_SLOTS], partial[SLICE_SLOTS];
  for (int64_t i = 0; i < count; i += LONG_LANES) {
    const dlrand_reduced64 parts = dlrand_reduce64(dlrand_nx_complement(load_f64(values + i)));
    store_f64(exponents + i, parts.e);
    store_f64(fractions + i, parts.f);
    store_f64(partial + i, dlrand_log_quotient64(parts.f));
  }
  for (int64_t first = 0; first < count; first += (int64_t)SLICE_VECTORS * LONG_LANES) {
    UNROLL
    for (int64_t v = 0, i = first; v < SLICE_VECTORS; v++, i += LONG_LANES) {
      const dlrand_reduced64 parts = {load_f64(exponents + i), load_f64(fractions + i)};
      store_f64(partial + i,
                dlrand_negate64(dlrand_log_from_quotient64(parts, load_f64(partial + i)).value));
    }
  }
  for (int64_t first = 0; first < count; first += (int64_t)SLICE_VECTORS * LONG_LANES) {
    dlrand_vf64 middles[SLICE_VECTORS];
    UNROLL
    for (int64_t v = 0; v < SLICE_VECTORS; v++)
      middles[v] =
          dlrand_nx_middle(load_f64(partial + first + v * LONG_LANES) - dlrand_splat_f64(2.5));
    UNROLL
    for (int64_t v = 0, i = first; v < SLICE_VECTORS; v++, i += LONG_LANES)
      store_f64(values + i,
                dlrand_nx_finish(load_f64(values + i), load_f64(partial + i), middles[v]));
  }
}

#define DR_BITS 32
#include "width/elements.h"
#include "width/rows.h"
#undef DR_BITS
#define DR_BITS 64
#include "width/elements.h"
#include "width/rows.h"

static void fill_keys(const struct tile *tile, const slice *from) {
  const uint32_t op = tile->plan->request->op;
  word_pairs keys;
  if (op == DLRAND_OP_SPLIT) {
    split_slice(from, run_length(tile->plan), &keys);
  } else {
    uint64_t data[SLICE_SLOTS] = {0};
    gather_integers(tile, 0, data);
    const bool keeps_high = op == DLRAND_OP_KEY || from->nx;
    for (int64_t i = 0; i < round_up(from->count, SLICE_STEP); i++) {
      keys.first[i] = keeps_high ? (uint32_t)(data[i] >> 32) : 0;
      keys.second[i] = (uint32_t)data[i];
    }
    if (op == DLRAND_OP_FOLD_IN) encrypt_slice(from, false, &keys);
  }
  char *values = tile->values;
  for (int64_t i = 0, count = from->count; i < count; i++)
    memcpy(values + 8 * i, (uint32_t[]){keys.first[i], keys.second[i]}, 8);
}

static void fill_bits(const struct tile *tile, const slice *from) {
  if (tile->plan->request->out->dtype.bits == 64) {
    VECTOR_ALIGNED uint64_t longs[SLICE_SLOTS];
    slice_longs(from, whole_run(0), longs);
    store_integers(tile, longs, sizeof *longs);
  } else {
    VECTOR_ALIGNED uint32_t words[SLICE_SLOTS];
    slice_words(from, whole_run(0), words);
    store_integers(tile, words, sizeof *words);
  }
}

static void fill_jax_integers(const struct tile *tile, const slice *from) {
  const bool wide = tile->plan->request->out->dtype.bits == 64;
  VECTOR_ALIGNED union {
    uint32_t words[2][SLICE_SLOTS];
    uint64_t longs[2][SLICE_SLOTS];
  } draws;
  for (uint32_t which = 0; which < 2; which++) {
    slice child;
    take_child(from, which, &child);
    if (wide)
      slice_longs(&child, whole_run(0), draws.longs[which]);
    else
      slice_words(&child, whole_run(0), draws.words[which]);
  }
  ranges bounds;
  gather_ranges(tile,
                tile->plan->request->op == DLRAND_OP_CHOICE ? RANGE_POPULATION : RANGE_CLIPPED,
                wide, &bounds);
  if (wide)
    fill_remainders_64(tile, &bounds, draws.longs, 64);
  else
    fill_remainders_32(tile, &bounds, draws.words, 32);
}

// Nx's arithmetic has 64 bits, however narrow its draws.
static void fill_nx_integers(const struct tile *tile, const slice *from) {
  const bool chooses = tile->plan->request->op == DLRAND_OP_CHOICE;
  const int bits = chooses ? 32 : tile->plan->request->out->dtype.bits;
  const uint32_t length = (uint32_t)run_length(tile->plan);
  slice child;
  if (chooses) take_child(from, 1, &child);
  VECTOR_ALIGNED uint64_t draws[2][SLICE_SLOTS];
  for (uint32_t which = 0; which < 2; which++) {
    const nx_places places = {1, which * length, 2 * length};
    if (bits == 64) {
      slice_longs(from, places, draws[which]);
      continue;
    }
    VECTOR_ALIGNED uint32_t words[SLICE_SLOTS];
    slice_words(chooses ? &child : from, places, words);
    for (int64_t i = 0; i < round_up(from->count, SLICE_STEP); i++)
      draws[which][i] = words[i] & UINT32_MAX >> (32 - bits);
  }
  ranges bounds;
  gather_ranges(tile, chooses ? RANGE_POPULATION : RANGE_WRAPPED, true, &bounds);
  fill_remainders_64(tile, &bounds, draws, bits);
}

static void fill_slice(const struct tile *tile, bool nx) {
  const dlrand_request *request = tile->plan->request;
  const dlrand_rounding to = rounding_of(request, nx);
  const bool wide = to.format == DLRAND_FORMAT_F64;
  slice from;
  slice_span(&tile->span, to.nx, &from);
  if (dlrand_describe_op(request->op)->writes_keys)
    fill_keys(tile, &from);
  else if (request->op == DLRAND_OP_BITS)
    fill_bits(tile, &from);
  else if (request->op == DLRAND_OP_RANDINT || request->op == DLRAND_OP_CHOICE)
    (to.nx ? fill_nx_integers : fill_jax_integers)(tile, &from);
  else if (request->op == DLRAND_OP_BERNOULLI)
    (wide ? fill_flags_64 : fill_flags_32)(tile, &from, to);
  else
    (wide ? fill_reals_64 : fill_reals_32)(tile, &from, to);
}

static void fill_jax(const struct tile *tile) {
  fill_slice(tile, false);
}

static void fill_nx(const struct tile *tile) {
  fill_slice(tile, true);
}

static bool is_whole_nx_run(const struct plan *plan) {
  const dlrand_request *request = plan->request;
  const int64_t length = plan->along.extent;
  return dlrand_describe_op(request->op)->types == DLRAND_FLOAT_TYPES &&
         request->out->dtype.bits == 32 && !request->key_batch &&
         !dlrand_param_tensor(request, 0) && !dlrand_param_tensor(request, 1) &&
         length > SLICE_STEP && dlrand_element_count(request->out) == (uint64_t)length &&
         run_length(plan) == (uint64_t)length && plan->start.at[AT_INDEX] == 0 &&
         plan->along.step.at[AT_INDEX] == 1 && plan->along.step.at[AT_OUT] == sizeof(float);
}

// A block of nx has a word for each half of the run, so a whole run takes half the blocks that its
// tiles would.
static bool fill_whole_nx_run(const struct plan *plan, int64_t first_patch, int64_t end_patch) {
  if (!is_whole_nx_run(plan)) return false;
  const dlrand_request *request = plan->request;
  const dlrand_rounding to = {DLRAND_FORMAT_F32, true};
  const int64_t length = plan->along.extent, lower = length - length / 2;
  const int64_t share = (plan->patch_length + 1) / 2, end = at_most(end_patch * share, lower);
  char *out = dlrand_first_element(request->out) + plan->start.at[AT_OUT];
  for (int64_t first = first_patch * share; first < end; first += SLICE_SLOTS) {
    const int64_t count = at_most(end - first, SLICE_SLOTS);
    const block_span run = {.blocks = round_up(count, SLICE_STEP),
                            .first = {request->key.words.u64[0], (uint64_t)first},
                            .counter_xor = request->counter_xor};
    VECTOR_ALIGNED float halves[2][SLICE_SLOTS];
    stream_nx_units(&run, (uint32_t)length, halves[0], halves[1]);
    const struct tile tile = {.plan = plan, .patch = {plan->start, 1, count}, .span.blocks = count};
    for (int64_t half = 0, start = first; half < 2; half++, start += lower) {
      float *values = halves[half];
      if (request->op != DLRAND_OP_UNIFORM) nx_standard_32(request->op, to, count, values);
      char *place = out + (size_t)start * sizeof *values;
      const int64_t kept = at_most(count, length - start);
      const bool is_whole = kept == SLICE_SLOTS;
      apply_params_32(&tile, request->op, to, values, is_whole ? place : (char *)values);
      if (!is_whole) memcpy(place, values, (size_t)kept * sizeof *values);
    }
  }
  return true;
}

static void fill_streaming(const struct tile *tile) {
  const uint32_t op = tile->plan->request->op;
  const bool is_long_run = has_consecutive_counters(&tile->span) && tile->span.blocks >= SLICE_STEP;
  if (is_long_run && op == DLRAND_OP_BITS)
    stream_words(&tile->span, tile->values);
  else if (is_long_run && !tile->params_vary && tile_real(tile, 0) == 0 && tile_real(tile, 1) == 1)
    (op == DLRAND_OP_UNIFORM ? stream_units : stream_normals)(&tile->span, tile->values);
  else
    fill_in_parts(tile, SLICE_SLOTS, fill_jax);
}

static struct sampler jax_sampler(const struct cipher *cipher, const dlrand_request *request) {
  (void)cipher;
  const uint32_t op = request->op;
  const bool streams = request->out->dtype.bits == 32 &&
                       (op == DLRAND_OP_BITS || op == DLRAND_OP_UNIFORM || op == DLRAND_OP_NORMAL);
  return make_sampler(streams ? fill_streaming : fill_jax, 0, streams);
}

static struct sampler nx_sampler(const struct cipher *cipher, const dlrand_request *request) {
  (void)cipher, (void)request;
  struct sampler sampler = make_sampler(fill_nx, 0, false);
  sampler.fill_share = fill_whole_nx_run;
  sampler.prepare = find_run_length;
  return sampler;
}

static row_sampler jax_row_sampler(const row_plan *plan) {
  if (plan->algorithm != ROWS_SEARCHED) return sorted_sampler(plan, false);
  const bool wide = arithmetic_format(plan->request) == DLRAND_FORMAT_F64;
  return (row_sampler){.fill = wide ? find_best_64 : find_best_32,
                       .store = store_indices,
                       .sample_cost = INDEX_COST + (double)plan->classes};
}

static row_sampler nx_row_sampler(const row_plan *plan) {
  const bool wide = arithmetic_format(plan->request) == DLRAND_FORMAT_F64;
  const uint64_t classes = (uint64_t)plan->classes;
  if (plan->algorithm == ROWS_RANKED)
    return sorting_sampler(plan, wide ? rank_scores_64 : rank_scores_32, classes);
  if (plan->algorithm != ROWS_SEARCHED) return sorted_sampler(plan, true);
  return (row_sampler){.fill = wide ? search_scan_64 : search_scan_32,
                       .store = store_indices,
                       .table_bytes = classes * sizeof(double),
                       .sample_cost = INDEX_COST,
                       .table_cost = (double)classes / 4};
}

const struct generator ISA_SYMBOL(threefry_generator) = {.find_sampler = jax_sampler,
                                                         .find_row_sampler = jax_row_sampler};
const struct generator ISA_SYMBOL(nx_generator) = {.find_sampler = nx_sampler,
                                                   .find_row_sampler = nx_row_sampler,
                                                   .fill_short_run = ISA_SYMBOL(fill_short_nx_run)};
