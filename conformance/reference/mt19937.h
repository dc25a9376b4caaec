// docs/spec/mt19937.md. An op draws its whole output from the state at the first element.
#pragma once

#include "ops.h"

enum { REF_TWISTER_WORDS = 624 };

// The state's bytes. `unread` stands for those that the specification leaves out.
typedef struct ref_twister {
  uint64_t seed;
  int32_t left, seeded;
  uint64_t next;
  uint64_t w[REF_TWISTER_WORDS];
  uint64_t unread_0;
  double cached;
  uint64_t unread_1;
  int32_t has_cached;
  uint32_t unread_2[3];
} ref_twister;

void ref_twister_seed(ref_twister *state, uint64_t seed);
uint32_t ref_twister_word(ref_twister *state);

// The w[next] from which word() makes this word.
uint32_t ref_twister_untemper(uint32_t word);

ref_op ref_mt19937_key, ref_mt19937_uniform, ref_mt19937_normal, ref_mt19937_randint;
ref_op ref_mt19937_permutation;
