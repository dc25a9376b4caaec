// normal's loops for a few values, which turn `count` words into values where they lie.
#ifndef DLRAND_CPU_SAMPLERS_ELEMENTWISE_NORMAL_H
#define DLRAND_CPU_SAMPLERS_ELEMENTWISE_NORMAL_H

#include "elementwise.h"

#include <dlrand/kernel/normal.h>

DLRAND_FN void normals_in_place32(double mean, double std, int64_t count, uint32_t *words) {
  const dlrand_normal32 law = dlrand_prepare_normal32(
      dlrand_splat_f32((float)mean), dlrand_splat_f32((float)std), DLRAND_FORMAT_F32);
  for (uint32_t *at = words; at < words + count; at += 2L * LANES) {
    dlrand_vu32 x[2] = {load32(at), load32(at + LANES)};
    unzip32(x);
    const dlrand_pair32 z = dlrand_box_muller32(dlrand_radius32(x[0]), x[1]);
    x[0] = dlrand_bits32(dlrand_scale_normal32(z.first, law, DLRAND_FORMAT_F32));
    x[1] = dlrand_bits32(dlrand_scale_normal32(z.second, law, DLRAND_FORMAT_F32));
    zip32(x);
    store32(at, x[0]);
    store32(at + LANES, x[1]);
  }
}

DLRAND_FN void normals_in_place64(double mean, double std, int64_t count, uint32_t *words) {
  const dlrand_normal64 law =
      dlrand_prepare_normal64(dlrand_splat_f64(mean), dlrand_splat_f64(std));
  for (uint32_t *at = words; at < words + count; at += 2L * LONG_WORDS) {
    dlrand_vu64 x[2] = {load_longs(at), load_longs(at + LONG_WORDS)};
    unzip64(x);
    const dlrand_pair64 z = dlrand_box_muller64(dlrand_radius64(x[0]), x[1]);
    x[0] = dlrand_bits64(dlrand_scale_normal64(z.first, law));
    x[1] = dlrand_bits64(dlrand_scale_normal64(z.second, law));
    zip64(x);
    store64(at, x[0]);
    store64(at + LONG_WORDS, x[1]);
  }
}

#endif
