#include "kernels.h"

#include <cstdlib>

// What kernels.cu takes from CUDA.
#define __global__
#define __device__
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)

struct dimension {
  unsigned x;
};
static thread_local dimension gridDim, blockIdx, threadIdx;

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
static uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) {
  return {x, y, z, w};
}

#include "../../kernels.cu" // NOLINT(bugprone-suspicious-include)

#define LIST_KERNEL(name) {#name, name},
#define LIST_KERNELS(op, bytes, format)                                                            \
  LIST_KERNEL(general_##op##_##bytes##_##format) LIST_KERNEL(dense_##op##_##bytes##_##format)
#define OP_KERNEL(name, width) LIST_KERNEL(name##_##width)
static const struct {
  const char *name;
  void (*function)(launch, buffers);
} KERNELS[] = {EACH_BASIC_KERNEL(LIST_KERNELS) EACH_OP_KERNEL};

struct kernel_arguments {
  launch job;
  buffers data;
};

int find_host_kernel(const char *name) {
  for (const auto &kernel : KERNELS)
    if (strcmp(kernel.name, name) == 0) return static_cast<int>(&kernel - KERNELS);
  return -1;
}

void *copy_arguments(void **arguments) {
  auto *copy = static_cast<kernel_arguments *>(malloc(sizeof(kernel_arguments)));
  if (!copy) abort();
  memcpy(&copy->job, arguments[0], sizeof copy->job);
  memcpy(&copy->data, arguments[1], sizeof copy->data);
  return copy;
}

// Blocks go from last to first, since a GPU promises no order.
void run_host_kernel(int kernel, unsigned blocks, unsigned threads, const void *copied_arguments) {
  const auto *arguments = static_cast<const kernel_arguments *>(copied_arguments);
  gridDim.x = blocks;
  for (blockIdx.x = blocks; blockIdx.x-- > 0;)
    for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++)
      KERNELS[kernel].function(arguments->job, arguments->data);
}
