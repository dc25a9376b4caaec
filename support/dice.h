// Seeded choices for property tests.
#pragma once

#include <dlrand/kernel/elements.h>

typedef struct dice {
  uint64_t seed, rolls;
} dice;

static inline uint64_t roll_bits(dice *die) {
  return dlrand_bits64_at((dlrand_stream){die->seed, 0, 0}, die->rolls++);
}

// From `least` to `most`, both included.
static inline int64_t roll(dice *die, int64_t least, int64_t most) {
  return least + (int64_t)(roll_bits(die) % (uint64_t)(most - least + 1));
}
