// What the host tells a kernel. This header, like the rest of the device code in this folder,
// compiles as C, CUDA and OpenCL C.
//
// A kernel's work is a count of *units*. A unit is a few consecutive blocks of one row, and any
// thread may take any unit, so values cannot depend on the grid.
#ifndef DLRAND_DEVICE_KERNELS_LAUNCH_H
#define DLRAND_DEVICE_KERNELS_LAUNCH_H

#include <dlrand/kernel/narrow.h>
#include <dlrand/kernel/op_table.h>
#include <dlrand/kernel/philox.h>

typedef enum basic_op {
  KERNEL_KEY,
  KERNEL_SPLIT,
  KERNEL_FOLD_IN,
  KERNEL_FOLD_IN_STRING,
  KERNEL_BITS,
  KERNEL_UNIFORM,
  KERNEL_NORMAL,
  KERNEL_RANDINT,
  KERNEL_BERNOULLI
} basic_op;

enum { KEY_BYTES = 16, STORE_BYTES = 16 };

// abi's DLRAND_MAX_PARAMS and DLRAND_TENSOR_SLOTS, and a launch's axes beside that of its units.
enum { LAUNCH_PARAMS = 8, LAUNCH_SLOTS = 5, LAUNCH_AXES = 5 };

// The *basic* ops: X(op, bytes of a value, format if it is computed in float32). Each row is built
// twice: *dense*, for one contiguous row with scalar parameters, and *general*.
// clang-format off
#define EACH_BASIC_KERNEL(X) \
  X(KEY, 16, F32) X(SPLIT, 16, F32) X(FOLD_IN, 16, F32) X(FOLD_IN_STRING, 16, F32) \
  X(BITS, 1, F32) X(BITS, 2, F32) X(BITS, 4, F32) X(BITS, 8, F32) \
  X(UNIFORM, 2, F16) X(UNIFORM, 2, BF16) X(UNIFORM, 4, F32) X(UNIFORM, 8, F32) \
  X(NORMAL, 2, F16) X(NORMAL, 2, BF16) X(NORMAL, 4, F32) X(NORMAL, 8, F32) \
  X(RANDINT, 1, F32) X(RANDINT, 2, F32) X(RANDINT, 4, F32) X(RANDINT, 8, F32) \
  X(BERNOULLI, 1, F32) X(BERNOULLI, 2, F32) X(BERNOULLI, 4, F32) X(BERNOULLI, 8, F32)

// Any other op has an *op kernel* for each width that it computes in, the function run_NAME_WIDTH.
// Define OP_KERNEL(name, width) to expand the list.
#define KERNEL_32(name, code, law, kinds, draws, common, discrete) OP_KERNEL(name, 32)
#define KERNEL_64(name, code, law, kinds, draws, common, discrete) OP_KERNEL(name, 64)
#define EACH_OP_KERNEL \
  DLRAND_EACH_ELEMENTWISE32(KERNEL_32) DLRAND_EACH_ELEMENTWISE64(KERNEL_64) \
  OP_KERNEL(dropout, 32) OP_KERNEL(dropout, 64) \
  OP_KERNEL(dirichlet, 32) OP_KERNEL(dirichlet, 64) \
  OP_KERNEL(correlate, 32) OP_KERNEL(correlate, 64) \
  OP_KERNEL(search, 32) OP_KERNEL(search, 64) \
  OP_KERNEL(multinomial, 64) OP_KERNEL(rank, 64) OP_KERNEL(pick, 32) \
  OP_KERNEL(threefry_integers, 32) OP_KERNEL(threefry_reals, 32) OP_KERNEL(threefry_reals, 64)
// clang-format on

// A constant in each kernel, so that all the branches on it fold away.
typedef struct kernel_variant {
  basic_op op;
  int bytes;
  dlrand_format format;
  bool dense;
  int vector_blocks; // How many blocks a CPU device's dense kernel computes as one vector, or 0.

} kernel_variant;

// The values that a block gives.
DLRAND_FN int block_values(kernel_variant variant) {
  if (variant.bytes == KEY_BYTES) return 1;
  if (variant.op == KERNEL_BERNOULLI) return 8;
  return variant.bytes == 8 ? 2 : 4;
}

// A dense unit fills at least one whole store.
DLRAND_FN int unit_blocks(kernel_variant variant) {
  const int block_bytes = block_values(variant) * variant.bytes;
  if (!variant.dense || variant.bytes == KEY_BYTES) return 1;
  if (variant.vector_blocks) return variant.vector_blocks;
  return block_bytes < STORE_BYTES ? STORE_BYTES / block_bytes : 1;
}

DLRAND_FN int unit_values(kernel_variant variant) {
  return block_values(variant) * unit_blocks(variant);
}

// The logical index, a row op's table in the scratch, and byte offsets into each buffer.
typedef struct launch_offsets {
  dlrand_i64 index, table, out, key, params[LAUNCH_SLOTS];
} launch_offsets;

typedef struct launch_divisor {
  dlrand_u64 extent, reciprocal;
} launch_divisor;

typedef struct launch_param {
  dlrand_u64 bits; // Of a scalar; for a string, half of its digest.
  unsigned short is_tensor, bytes;
  unsigned short is_signed; // If it is an integer.
  unsigned short format;    // If it is a real of under 8 bytes.
} launch_param;

// What a sampler needs of its parameters, prepared: the members of the kernel's struct for uniform
// or normal, as bits; randint's low, size and reciprocal; bernoulli's p, its first digit, and true
// ^ false.
typedef struct sample_law {
  dlrand_u64 terms[3];
} sample_law;

// A search keeps a tree in the scratch: each node has the greatest entry, and the sum, of this many
// below it. Level 0 is the row itself, and the last level has at most this many nodes.
enum { TREE_BITS = 6, TREE_WIDTH = 1 << TREE_BITS };

DLRAND_FN dlrand_i64 level_nodes(dlrand_i64 classes, dlrand_u32 level) {
  return ((classes - 1) >> TREE_BITS * level) + 1;
}

// The nodes of the levels from 1 to below `level`.
DLRAND_FN dlrand_i64 level_start(dlrand_i64 classes, dlrand_u32 level) {
  dlrand_i64 start = 0;
  for (dlrand_u32 below = 1; below < level; below++) start += level_nodes(classes, below);
  return start;
}

// Kernels have no barriers, so a table is built by launches of its own, before the samples'.
typedef enum row_pass { PASS_SAMPLES, PASS_TOPS, PASS_SUMS, PASS_RANKS, PASS_MERGE } row_pass;

enum { TABLE_ENTRY_BYTES = 16 }; // A tree's node, or a class with its rank.

typedef struct launch_rows {
  dlrand_i64 classes, class_step;
  dlrand_i64 factor_steps[2]; // Of a Cholesky factor's rows and columns.
  dlrand_i64 scratch_start;
  dlrand_i64 table_entries;
  dlrand_i64 count; // The ranks that are drawn, or the threads along a shuffle's line.
  dlrand_u32 pass, level, levels;
  dlrand_u32 variant; // Whether a search has logits; which of pick's algorithms.
} launch_rows;

enum { PICK_EVEN, PICK_PERMUTED, PICK_SHUFFLED };

// Passed by value. Fields are laid out so that host and device compilers add no padding.
typedef struct launch {
  dlrand_u64 units;
  dlrand_i64 length; // Of a row.
  dlrand_stream stream;
  launch_offsets start, along;
  launch_param params[LAUNCH_PARAMS];
  sample_law scalar_law; // If no parameter is a tensor.
  dlrand_u64 one, zero;  // bernoulli's true and false.
  dlrand_u64 most;       // With `format`, the output's dlrand_output.
  launch_rows rows;
  dlrand_i64 key_word_step, out_word_step;
  dlrand_u32 key_word_bytes; // 0 without a key batch.
  dlrand_u32 out_word_bytes, is_signed, inclusive, params_vary, digits;
  dlrand_u32 op, format, domain, has_tensors;
  dlrand_u32 draws; // Those that an op with a law must make.
  // A unit's number has a digit for each axis, from the one that neighbouring threads step along.
  // Digit `unit_digit`, if it has so many, is the unit within its row. The last needs no divisor.
  dlrand_u32 unit_digit;
  launch_divisor divisors[LAUNCH_AXES];
  launch_offsets steps[LAUNCH_AXES];
} launch;

#endif
