// Writes philox blocks without end, in one of the patterns that keys create, for a test battery.
#include <dlrand/kernel/fold.h>

#include <stdio.h>
#include <string.h>

enum { SIBLINGS = 1024, NEIGHBOURS = 64 };
static const dlrand_stream ROOT = {42, 0, 0};

static dlrand_stream child(dlrand_stream parent, uint64_t number) {
  const dlrand_block key = dlrand_fold_integer(parent, number);
  return (dlrand_stream){dlrand_block_half(key, 0), dlrand_block_half(key, 1), 0};
}

static dlrand_block plain(uint64_t n) {
  return dlrand_stream_block(ROOT, n, 0, 0);
}

static dlrand_block siblings(uint64_t n) {
  return dlrand_stream_block(child(ROOT, n % SIBLINGS), n / SIBLINGS, 0, 0);
}

// As in `key, used = split(key)` at each step.
static dlrand_block chain(uint64_t n) {
  static dlrand_stream key;
  key = n ? child(key, 0) : ROOT;
  return dlrand_stream_block(child(key, 1), 0, 0, 0);
}

static dlrand_block folds(uint64_t n) {
  return dlrand_stream_block(child(ROOT, n), 0, 0, 0);
}

static dlrand_block seeds(uint64_t n) {
  return dlrand_stream_block((dlrand_stream){n, 0, 0}, 0, 0, 0);
}

// The first eight sub-draws of eight ops, at one index after another.
static dlrand_block domains(uint64_t n) {
  const uint32_t place = (uint32_t)(n % NEIGHBOURS);
  return dlrand_stream_block(ROOT, n / NEIGHBOURS, 0, (10 + place / 8) << 16 | place % 8);
}

static dlrand_block attempts(uint64_t n) {
  return dlrand_stream_block(ROOT, n / NEIGHBOURS, (uint32_t)(n % NEIGHBOURS), 17 << 16);
}

int main(int count, char **words) {
  static const struct {
    const char *name;
    dlrand_block (*block)(uint64_t n);
  } patterns[] = {{"plain", plain}, {"siblings", siblings}, {"chain", chain},      {"folds", folds},
                  {"seeds", seeds}, {"domains", domains},   {"attempts", attempts}};
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
    if (count < 2) puts(patterns[i].name);
    if (count < 2 || strcmp(words[1], patterns[i].name) != 0) continue;
    static dlrand_block blocks[4096];
    for (uint64_t n = 0;;) {
      for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++)
        blocks[k] = patterns[i].block(n++);
      if (fwrite(blocks, sizeof blocks, 1, stdout) == 1) continue;
      (void)fprintf(stderr, "%s: %.1f GB were read\n", words[1], (double)n * 16e-9);
      return 0;
    }
  }
  if (count > 1) (void)fprintf(stderr, "there is no pattern \"%s\"\n", words[1]);
  return count > 1 ? 2 : 0;
}
