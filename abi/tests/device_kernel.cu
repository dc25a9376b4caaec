#include "device_kernel.h"

__global__ void fill(dlrand_u64 *out, dlrand_u64 seed, float low, float high) {
  out[threadIdx.x] = use_every_sampler(seed, threadIdx.x, low, high);
}
