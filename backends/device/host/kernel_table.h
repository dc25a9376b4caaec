// The kernels, and which of them serves a request.
#ifndef DLRAND_DEVICE_HOST_KERNEL_TABLE_H
#define DLRAND_DEVICE_HOST_KERNEL_TABLE_H

#include "common/generators.h"
#include "common/row_plan.h"
#include "device/kernels/launch.h"

// Kernels are numbered in EACH_BASIC_KERNEL's order, each row's general kernel and then its dense
// one. The op kernels follow.
#define COUNT_KERNEL(op, bytes, format) KERNEL_ROW_##op##_##bytes##_##format,
enum { EACH_BASIC_KERNEL(COUNT_KERNEL) KERNEL_ROWS };
#undef COUNT_KERNEL

#define OP_KERNEL(name, width) KERNEL_##name##_##width,
enum { LAST_BASIC_KERNEL = 2 * KERNEL_ROWS - 1, EACH_OP_KERNEL KERNEL_COUNT };
#undef OP_KERNEL

typedef struct kernel_info {
  const char *name;
  kernel_variant variant; // Of a basic kernel, with no vector blocks.
} kernel_info;

const kernel_info *describe_kernel(int kernel);

// threefry's ops that sort are left to the CPU.
bool has_kernel(generator_id id, uint32_t op);
dlrand_status require_kernel(generator_id id, uint32_t op, dlrand_error *error);

// For a valid request. If it is a basic kernel, it is the general one, and the next is dense.
int find_kernel(const dlrand_request *request);

// The values that one of a launch's units makes, at least.
int kernel_unit_values(int kernel, int vector_blocks);

// The draws that a request needs, if its op has a law in the op table.
unsigned needed_draws(const dlrand_request *request);

#endif
