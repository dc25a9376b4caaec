// The kernel's two factors of a float32 normal, for test_jax_loops.py to compare with.
#include "../../../abi/kernel/normal.h"

void radii(const uint32_t *words, int count, float *out) {
  for (int i = 0; i < count; i++) out[i] = dlrand_radius32(words[i]);
}

// All the cosines, and then all the sines.
void sides(const uint32_t *words, int count, float *out) {
  for (int i = 0; i < count; i++) {
    const dlrand_pair32 pair = dlrand_cos_sin32(words[i]);
    out[i] = pair.first;
    out[count + i] = pair.second;
  }
}
