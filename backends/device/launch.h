// What the host tells a kernel. This header, like the rest of the device code in this folder,
// compiles as C, CUDA and OpenCL C.
//
// A kernel's work is a count of *units*. A unit is a few consecutive blocks of one row, and any
// thread may take any unit, so values cannot depend on the grid.
#ifndef DLRAND_DEVICE_LAUNCH_H
#define DLRAND_DEVICE_LAUNCH_H

#include <dlrand/kernel/narrow.h>
#include <dlrand/kernel/philox.h>

typedef enum kernel_op {
  KERNEL_KEY,
  KERNEL_SPLIT,
  KERNEL_FOLD_IN,
  KERNEL_FOLD_IN_STRING,
  KERNEL_BITS,
  KERNEL_UNIFORM,
  KERNEL_NORMAL,
  KERNEL_RANDINT,
  KERNEL_BERNOULLI
} kernel_op;

enum { KEY_BYTES = 16, STORE_BYTES = 16, LAUNCH_PARAMS = 2, LAUNCH_AXES = 10 };

// X(op, bytes of a value, format if it is computed in float32). Each row is built twice: *dense*,
// for one contiguous row with scalar parameters, and *general*.
// clang-format off
#define EACH_KERNEL(X)                                                                             \
  X(KEY, 16, F32) X(SPLIT, 16, F32) X(FOLD_IN, 16, F32) X(FOLD_IN_STRING, 16, F32)                 \
  X(BITS, 1, F32) X(BITS, 2, F32) X(BITS, 4, F32) X(BITS, 8, F32)                                  \
  X(UNIFORM, 2, F16) X(UNIFORM, 2, BF16) X(UNIFORM, 4, F32) X(UNIFORM, 8, F32)                     \
  X(NORMAL, 2, F16) X(NORMAL, 2, BF16) X(NORMAL, 4, F32) X(NORMAL, 8, F32)                         \
  X(RANDINT, 1, F32) X(RANDINT, 2, F32) X(RANDINT, 4, F32) X(RANDINT, 8, F32)                      \
  X(BERNOULLI, 1, F32) X(BERNOULLI, 2, F32) X(BERNOULLI, 4, F32) X(BERNOULLI, 8, F32)
// clang-format on

// A constant in each kernel, so that all the branches on it fold away.
typedef struct flavour {
  kernel_op op;
  int bytes;
  dlrand_format format;
  bool dense;
  int vector_blocks; // On a CPU device, how many blocks a dense kernel computes as one vector; else
                     // 0.
} flavour;

// The values that a block gives.
DLRAND_FN int block_values(flavour kind) {
  if (kind.bytes == KEY_BYTES) return 1;
  if (kind.op == KERNEL_BERNOULLI) return 8;
  return kind.bytes == 8 ? 2 : 4;
}

// A dense unit fills at least one whole store.
DLRAND_FN int unit_blocks(flavour kind) {
  const int block_bytes = block_values(kind) * kind.bytes;
  if (!kind.dense || kind.bytes == KEY_BYTES) return 1;
  if (kind.vector_blocks) return kind.vector_blocks;
  return block_bytes < STORE_BYTES ? STORE_BYTES / block_bytes : 1;
}

DLRAND_FN int unit_values(flavour kind) {
  return block_values(kind) * unit_blocks(kind);
}

// The logical index, the unit within its row, and byte offsets into each buffer.
typedef struct launch_place {
  dlrand_i64 index, unit, out, key, params[LAUNCH_PARAMS];
} launch_place;

typedef struct launch_axis {
  dlrand_u64 extent, reciprocal;
  launch_place step;
} launch_axis;

typedef struct launch_param {
  dlrand_u64 bits; // Of a scalar; for a string, half of its digest.
  dlrand_u32 is_tensor, bytes;
  dlrand_u32 is_signed; // If it is an integer.
  dlrand_u32 format;    // If it is a real of under 8 bytes.
} launch_param;

// What a sampler needs of its parameters, prepared: the members of the kernel's struct for uniform
// or normal, as bits; randint's low, size and reciprocal; bernoulli's p, its first digit, and true.
typedef struct sample_law {
  dlrand_u64 terms[3];
} sample_law;

// Passed by value. Fields are laid out so that host and device compilers add no padding.
typedef struct launch {
  dlrand_u64 units;
  dlrand_i64 length; // Of a row.
  dlrand_stream stream;
  launch_place start, along;
  launch_param params[LAUNCH_PARAMS];
  sample_law scalar_law; // If no parameter is a tensor.
  dlrand_u64 one;        // bernoulli's true.
  dlrand_i64 key_word_step, out_word_step;
  dlrand_u32 key_word_bytes; // 0 without a key batch.
  dlrand_u32 out_word_bytes, is_signed, inclusive, params_vary, axis_count;
  launch_axis axes[LAUNCH_AXES]; // From the one that neighbouring threads step along.
} launch;

#endif
