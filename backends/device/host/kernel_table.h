// The kernels, and their numbers.
#pragma once

#include "device/kernels/launch.h"

#include <dlrand/ops.h>

// Kernels are numbered in EACH_BASIC_KERNEL's order, each row's general kernel and then its dense
// one. The op kernels follow.
#define COUNT_KERNEL(op, bytes, format) BASIC_ROW_##op##_##bytes##_##format,
enum { EACH_BASIC_KERNEL(COUNT_KERNEL) BASIC_ROWS };
#undef COUNT_KERNEL

#define OP_KERNEL(name, width) KERNEL_##name##_##width,
enum { LAST_BASIC_KERNEL = 2 * BASIC_ROWS - 1, EACH_OP_KERNEL KERNEL_COUNT };
#undef OP_KERNEL

typedef struct kernel_info {
  const char *name;
  kernel_variant variant; // Of a basic kernel, with no vector blocks.
} kernel_info;

const kernel_info *describe_kernel(int kernel);

// A basic op's general kernel. The next is its dense one.
int basic_kernel(uint32_t op, DLDataType dtype);

// The op kernel of an op that has a law.
int elementwise_kernel(uint32_t op, bool wide);

// The values that one of a launch's units makes, at least.
int kernel_unit_values(int kernel, int vector_blocks);

// The draws that a request needs, if its op has a law; otherwise 0.
unsigned needed_draws(const dlrand_request *request);
