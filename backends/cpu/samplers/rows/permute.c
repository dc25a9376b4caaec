// permutation, shuffle's indices, and choice without weights. Samples that share a permutation go
// through it a vector at a time.
#include "rows.h"

enum { SWAP_BLOCKS = DLRAND_MOST_SWAPPED / 4, CHAINS = 4 };

// The batch's distinct permutations.
typedef struct schedules {
  int64_t count;
  int64_t starts[BATCH_SAMPLES + 1];
  uint64_t sizes[BATCH_SAMPLES];
  VECTOR_ALIGNED dlrand_block blocks[SWAP_BLOCKS][BATCH_SAMPLES];
} schedules;

static void draw_schedules(struct batch *batch, schedules *all) {
  uint64_t last_word = 0;
  all->count = 0;
  const bool several = batch->table_numbers[0] != batch->table_numbers[batch->count - 1];
  for (int64_t i = 0; i < (several ? batch->count : 1); i++) {
    if (i && batch->table_numbers[i] == batch->table_numbers[i - 1]) continue;
    const uint64_t n = sample_population(batch, i);
    if (n && n <= DLRAND_MOST_SWAPPED && n - 1 > last_word) last_word = n - 1;
    batch->keys[all->count] = (block_address){batch->keys[i].seed, batch->keys[i].counter + n};
    all->sizes[all->count] = n;
    all->starts[all->count++] = i;
  }
  all->starts[all->count] = batch->count;
  for (uint32_t attempt = 0; attempt <= last_word / 4; attempt++) {
    block_span span = key_span(batch, all->count);
    span.counter_xor ^= attempt;
    draw_span(&span, batch->plan->domain, all->blocks[attempt]);
  }
}

static void follow_swaps(const schedules *all, int64_t which, int64_t count, uint64_t *indices) {
  for (int64_t first = 0; first < count; first += LANES) {
    const int64_t lanes = at_most(count - first, LANES);
    uint32_t values[LANES] = {0};
    for (int64_t i = 0; i < lanes; i++) values[i] = (uint32_t)indices[first + i];
    dlrand_vu32 x = load32(values);
    for (uint32_t j = 1; j < all->sizes[which]; j++)
      x = dlrand_swap_step(x, j, all->blocks[j / 4][which].words[j % 4]);
    store32(values, x);
    for (int64_t i = 0; i < lanes; i++)
      indices[first + i] = indices[first + i] < all->sizes[which] ? values[i] : UINT64_MAX;
  }
}

// The rounds are one chain, so `vectors` of them are interleaved.
DLRAND_FN void encrypt(dlrand_network network, int64_t vectors, uint32_t *lefts, uint32_t *rights) {
  dlrand_halves x[CHAINS];
  UNROLL
  for (int64_t v = 0; v < vectors; v++)
    x[v] = (dlrand_halves){load32(lefts + v * LANES), load32(rights + v * LANES)};
  for (uint32_t pass = 0; pass < DLRAND_FEISTEL_ROUNDS / 4; pass++) {
    UNROLL
    for (int64_t v = 0; v < vectors; v++) x[v] = dlrand_feistel_pass(&network, x[v], pass);
  }
  UNROLL
  for (int64_t v = 0; v < vectors; v++) {
    store32(lefts + v * LANES, x[v].left);
    store32(rights + v * LANES, x[v].right);
  }
}

static void encrypt_all(dlrand_network network, int64_t count, uint64_t *values) {
  enum { STEP = CHAINS * LANES };
  VECTOR_ALIGNED uint32_t lefts[BATCH_SAMPLES], rights[BATCH_SAMPLES];
  const int64_t padded = round_up(count, count > LANES ? STEP : LANES);
  for (int64_t i = 0; i < padded; i++) {
    const uint64_t x = i < count ? values[i] : 0;
    lefts[i] = (uint32_t)(x >> network.right_bits);
    rights[i] = (uint32_t)x & ((1U << network.right_bits) - 1);
  }
  if (padded < STEP) encrypt(network, 1, lefts, rights);
  for (int64_t i = 0; i + STEP <= padded; i += STEP)
    encrypt(network, CHAINS, lefts + i, rights + i);
  for (int64_t i = 0; i < count; i++)
    values[i] = (uint64_t)lefts[i] << network.right_bits | rights[i];
}

// Those that land outside are packed together, and go through again.
static void walk_cycles(dlrand_block key, uint64_t n, int64_t count, uint64_t *indices) {
  const dlrand_network network = dlrand_prepare_network(key, n);
  uint64_t values[BATCH_SAMPLES];
  uint32_t owners[BATCH_SAMPLES];
  int64_t walking = 0;
  for (int64_t i = 0; i < count; i++) {
    const uint64_t index = indices[i];
    values[walking] = dlrand_enter_network(&network, index);
    owners[walking] = (uint32_t)i;
    indices[i] = UINT64_MAX;
    walking += index < n;
  }
  while (walking) {
    encrypt_all(network, walking, values);
    int64_t kept = 0;
    for (int64_t i = 0; i < walking; i++) {
      const uint64_t x = values[i];
      const uint32_t owner = owners[i];
      indices[owner] = values[kept] = x;
      owners[kept] = owner;
      kept += x >= n;
    }
    walking = kept;
  }
}

static void permute(struct batch *batch) {
  schedules all;
  draw_schedules(batch, &all);
  memcpy(batch->indices, batch->at[AT_INDEX], (size_t)batch->count * sizeof(uint64_t));
  for (int64_t which = 0; which < all.count; which++) {
    const int64_t first = all.starts[which], count = all.starts[which + 1] - first;
    if (all.sizes[which] <= DLRAND_MOST_SWAPPED)
      follow_swaps(&all, which, count, batch->indices + first);
    else
      walk_cycles(all.blocks[0][which], all.sizes[which], count, batch->indices + first);
  }
}

// For a tensor of populations; elementwise/choice.c takes a scalar.
static void choose_evenly(struct batch *batch) {
  draw_samples(batch, 0);
  for (int64_t i = 0, count = batch->count; i < count; i++) {
    const uint64_t n = sample_population(batch, i);
    dlrand_block block;
    memcpy(&block, &batch->keys[i], sizeof block);
    batch->indices[i] = n ? dlrand_even_choice(block, n) : UINT64_MAX;
  }
}

row_sampler ISA_SYMBOL(permute_sampler)(const row_plan *plan) {
  return (row_sampler){.fill = plan->algorithm == ROWS_EVEN ? choose_evenly : permute,
                       .store = store_indices,
                       .sample_cost = INDEX_COST};
}
