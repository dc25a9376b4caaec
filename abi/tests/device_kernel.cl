#include "device_kernel.h"

kernel void fill(global ulong *out, ulong seed, float low, float high) {
  out[get_global_id(0)] = use_every_sampler(seed, get_global_id(0), low, high);
}
