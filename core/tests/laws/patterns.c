// Writes the CPU plugin's philox blocks without end, in one of the patterns that keys create, for a
// test battery. Each pattern fills `blocks` with its blocks from number `first` on.
#include <dlrand.h>
#include <dlrand/kernel/fold.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCKS = 16384, SIBLINGS = 1024, NEIGHBOURS = 64, SEED = 42 };

static const dlrand_backend *cpu;
static dlrand_error error = DLRAND_ERROR_INIT;
static dlrand_block blocks[BLOCKS], runs[BLOCKS], keys[BLOCKS];

static void check(dlrand_status status) {
  if (!status) return;
  (void)fprintf(stderr, "%s\n", error.message);
  exit(1);
}

// Straight to the plugin, since only a request can name a domain or an attempt.
static void generate(dlrand_request request) {
  const dlrand_generator *philox = dlrand_find_generator(cpu->plugin, "philox");
  request.size = sizeof request;
  request.key = philox->zero_key;
  request.key.words.u64[0] = request.key_batch ? 0 : SEED;
  check(philox->generate(cpu->device, &request, &error));
}

static void draw_root(uint64_t first, int64_t count, uint64_t counter_xor, dlrand_block *to) {
  const DLTensor out = dlrand_host_tensor(to, DLRAND_UINT32, 1, (int64_t[]){4 * count});
  generate((dlrand_request){
      .op = DLRAND_OP_BITS, .out = &out, .index_origin = 4 * first, .counter_xor = counter_xor});
}

static void split_root(uint64_t first, int64_t count) {
  const DLTensor out = dlrand_host_tensor(keys, DLRAND_UINT64, 2, (int64_t[]){count, 2});
  generate((dlrand_request){.op = DLRAND_OP_SPLIT, .out = &out, .index_origin = first});
}

// BLOCKS blocks in all, as a run from block `first` of each of `count` keys.
static void draw_keys(int64_t count, uint64_t first, dlrand_block *to) {
  const DLTensor batch = dlrand_host_tensor(keys, DLRAND_UINT64, 2, (int64_t[]){count, 2});
  const DLTensor out =
      dlrand_host_tensor(to, DLRAND_UINT32, 2, (int64_t[]){count, 4L * BLOCKS / count});
  generate((dlrand_request){.op = DLRAND_OP_BITS,
                            .out = &out,
                            .batch_rank = 1,
                            .key_batch = &batch,
                            .index_origin = 4 * first});
}

static void interleave_runs(size_t count) {
  const size_t length = BLOCKS / count;
  for (size_t run = 0; run < count; run++)
    for (size_t i = 0; i < length; i++) blocks[i * count + run] = runs[run * length + i];
}

static void plain(uint64_t first) {
  draw_root(first, BLOCKS, 0, blocks);
}

static void siblings(uint64_t first) {
  split_root(0, SIBLINGS);
  draw_keys(SIBLINGS, first / SIBLINGS, runs);
  interleave_runs(SIBLINGS);
}

// As in `key, used = split(key)` at each step.
static void chain(uint64_t first) {
  static dlrand_block next;
  dlrand_block key = first ? next : dlrand_make_block(SEED, 0);
  for (size_t i = 0; i < BLOCKS; i++) {
    runs[i] = key;
    key = dlrand_fold_integer(
        (dlrand_stream){dlrand_block_half(key, 0), dlrand_block_half(key, 1), 0}, 0);
  }
  next = key;
  const DLTensor parents = dlrand_host_tensor(runs, DLRAND_UINT64, 2, (int64_t[]){BLOCKS, 2});
  const DLTensor used = dlrand_host_tensor(keys, DLRAND_UINT64, 3, (int64_t[]){BLOCKS, 1, 2});
  generate((dlrand_request){.op = DLRAND_OP_SPLIT,
                            .out = &used,
                            .batch_rank = 1,
                            .key_batch = &parents,
                            .index_origin = 1});
  draw_keys(BLOCKS, 0, blocks);
}

// fold_in(key, n) is child n of a split.
static void folds(uint64_t first) {
  split_root(first, BLOCKS);
  draw_keys(BLOCKS, 0, blocks);
}

static void seeds(uint64_t first) {
  for (size_t i = 0; i < BLOCKS; i++) keys[i] = dlrand_make_block(first + i, 0);
  draw_keys(BLOCKS, 0, blocks);
}

static void draw_neighbour(uint64_t first, uint32_t place, uint32_t attempt, uint32_t domain) {
  enum { LENGTH = BLOCKS / NEIGHBOURS };
  draw_root(first / NEIGHBOURS, LENGTH, dlrand_counter_high(attempt, domain, 0),
            runs + (size_t)place * LENGTH);
}

// The first eight sub-draws of eight ops, at one index after another.
static void domains(uint64_t first) {
  for (uint32_t i = 0; i < NEIGHBOURS; i++)
    draw_neighbour(first, i, 0, (DLRAND_OP_TRUNCATED_NORMAL + i / 8) << 16 | i % 8);
  interleave_runs(NEIGHBOURS);
}

static void attempts(uint64_t first) {
  for (uint32_t i = 0; i < NEIGHBOURS; i++) draw_neighbour(first, i, i, DLRAND_OP_GAMMA << 16);
  interleave_runs(NEIGHBOURS);
}

static void write_until_closed(const char *name, void (*fill)(uint64_t first)) {
  const dlrand_config config = {.size = sizeof config, .max_threads = 1};
  dlrand_context *context = NULL;
  check(dlrand_open(&config, &context, &error));
  check(dlrand_open_backend(context, "cpu", NULL, &cpu, &error));
  uint64_t first = 0;
  for (fill(first); fwrite(blocks, sizeof blocks, 1, stdout) == 1; fill(first)) first += BLOCKS;
  (void)fprintf(stderr, "%s: %.1f GB were read\n", name, (double)first * 16e-9);
  dlrand_close_backend(cpu);
  dlrand_close(context);
}

int main(int count, char **words) {
  static const struct {
    const char *name;
    void (*fill)(uint64_t first);
  } patterns[] = {{"plain", plain}, {"siblings", siblings}, {"chain", chain},      {"folds", folds},
                  {"seeds", seeds}, {"domains", domains},   {"attempts", attempts}};
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
    if (count < 2) puts(patterns[i].name);
    if (count < 2 || strcmp(words[1], patterns[i].name) != 0) continue;
    write_until_closed(words[1], patterns[i].fill);
    return 0;
  }
  if (count > 1) (void)fprintf(stderr, "there is no pattern \"%s\"\n", words[1]);
  return count > 1 ? 2 : 0;
}
