#include "threefry.h"

enum { GROUPS = 5, ROUNDS_IN_A_GROUP = 4 };

// For an even group, then for an odd one.
static const int rotations[2][ROUNDS_IN_A_GROUP] = {{17, 29, 16, 24}, {13, 15, 26, 6}};

static uint32_t rotate_left(uint32_t word, int places) {
  return word << places | word >> (32 - places);
}

static uint64_t join(uint64_t high, uint64_t low) {
  return (high << 32) + low;
}

typedef struct schedule {
  uint32_t k[3];
} schedule;

static schedule schedule_of(ref_key key) {
  uint32_t k0 = (uint32_t)key.seed;
  uint32_t k1 = (uint32_t)(key.seed >> 32);
  return (schedule){{k0, k1, k0 ^ k1 ^ 0x1BD11BDA}};
}

ref_pair ref_threefry(ref_stream stream, uint64_t c) {
  schedule keys = schedule_of(stream.key);
  c ^= stream.counter_xor;
  uint32_t x0 = (uint32_t)(c >> 32) + keys.k[0];
  uint32_t x1 = (uint32_t)c + keys.k[1];
  for (uint32_t g = 1; g <= GROUPS; g++) {
    for (int r = 0; r < ROUNDS_IN_A_GROUP; r++) {
      x0 += x1;
      x1 = rotate_left(x1, rotations[g % 2][r]) ^ x0;
    }
    x0 += keys.k[g % 3];
    x1 += keys.k[(g + 1) % 3] + g;
  }
  return (ref_pair){x0, x1};
}

uint64_t ref_xor_giving(ref_pair wanted, ref_key key, uint64_t c) {
  schedule keys = schedule_of(key);
  uint32_t x0 = wanted.x0;
  uint32_t x1 = wanted.x1;
  for (uint32_t g = GROUPS; g >= 1; g--) {
    x0 -= keys.k[g % 3];
    x1 -= keys.k[(g + 1) % 3] + g;
    for (int r = ROUNDS_IN_A_GROUP; r-- > 0;) {
      x1 = rotate_left(x1 ^ x0, 32 - rotations[g % 2][r]);
      x0 -= x1;
    }
  }
  return join(x0 - keys.k[0], x1 - keys.k[1]) ^ c;
}

ref_key ref_pair_as_key(ref_pair pair) {
  return (ref_key){join(pair.x1, pair.x0), 0};
}

uint64_t ref_draw_counter(ref_generator_rules rules, int bits, uint64_t j, uint64_t count) {
  if (rules == REF_JAX) return j;
  if (bits == 64) return join(j, j + count);
  uint64_t h = (count + 1) / 2;
  if (j >= h) j -= h;
  return join(j, j + h == count ? 0 : j + h);
}

uint64_t ref_draw(ref_generator_rules rules, ref_stream stream, int bits, uint64_t j,
                  uint64_t count) {
  ref_pair pair = ref_threefry(stream, ref_draw_counter(rules, bits, j, count));
  if (bits == 64) return join(pair.x0, pair.x1);
  uint32_t word = pair.x0 ^ pair.x1;
  if (rules == REF_NX) word = j < (count + 1) / 2 ? pair.x0 : pair.x1;
  return word & ((UINT64_C(1) << bits) - 1);
}

ref_stream ref_child(ref_generator_rules rules, ref_stream stream, uint64_t i, uint64_t count) {
  if (rules == REF_JAX) {
    stream.key = ref_pair_as_key(ref_threefry(stream, i));
  } else {
    stream.key =
        ref_pair_as_key((ref_pair){(uint32_t)ref_draw(REF_NX, stream, 32, 2 * i, 2 * count),
                                   (uint32_t)ref_draw(REF_NX, stream, 32, 2 * i + 1, 2 * count)});
  }
  return stream;
}
