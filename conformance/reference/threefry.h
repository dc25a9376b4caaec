// Threefry, and the keys and draws that `threefry` and `nx` make of it: docs/spec/threefry.md.
// A key (k0, k1) is a ref_key whose seed is k0 + 2^32 * k1.
#pragma once

#include "blocks.h"

typedef enum ref_generator_rules { REF_JAX, REF_NX } ref_generator_rules;

typedef struct ref_pair {
  uint32_t x0, x1;
} ref_pair;

ref_pair ref_threefry(ref_stream stream, uint64_t c); // T(key, c)
ref_key ref_pair_as_key(ref_pair pair);

// The counter_xor with which T(key, c) is `wanted`.
uint64_t ref_xor_giving(ref_pair wanted, ref_key key, uint64_t c);

// The counter behind draw j of `count`, and that draw. Only nx reads `count`.
uint64_t ref_draw_counter(ref_generator_rules rules, int bits, uint64_t j, uint64_t count);
uint64_t ref_draw(ref_generator_rules rules, ref_stream stream, int bits, uint64_t j,
                  uint64_t count);

// Child i of a split into `count`.
ref_stream ref_child(ref_generator_rules rules, ref_stream stream, uint64_t i, uint64_t count);
