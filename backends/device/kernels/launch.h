// What the host tells a kernel. This header, like the rest of the device code in this folder,
// compiles as C, CUDA and OpenCL C.
//
// A launch is a count of *items*, and any thread may take any item, so values cannot depend on the
// grid. A power of two of neighbouring items, the *lanes*, share one piece of work: a strip of a
// row (strips.h), or a sample of a row op (teams.h).
#ifndef DLRAND_DEVICE_KERNELS_LAUNCH_H
#define DLRAND_DEVICE_KERNELS_LAUNCH_H

#include <dlrand/kernel/philox.h>

// abi's DLRAND_MAX_PARAMS and DLRAND_TENSOR_SLOTS, and the digits of an item's number.
enum { LAUNCH_PARAMS = 8, LAUNCH_SLOTS = 5, LAUNCH_DIGITS = 5 };

// A group has this many threads, unless one team needs more or the device has fewer. Its shared
// memory has THREAD_WORDS 64-bit words for each.
enum { GROUP_THREADS = 256, THREAD_WORDS = 8, SHARED_WORDS = GROUP_THREADS * THREAD_WORDS };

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

// A search loads this many classes at a time.
enum { SEARCH_UNIT = 8 };

// The token ops load this many logits at a time. One block has their noise's bytes.
enum { TOKEN_UNIT = 16 };

// torch_cuda's ops have at most two parameters. The bits of the others hold its layout, and the
// elements of a row.
enum {
  TORCH_RUN_LENGTH = 2,
  TORCH_LONGEST,
  TORCH_GPU_THREADS,
  TORCH_WIDTH_SHIFT,
  TORCH_LANE_SHIFT,
  TORCH_ROW_LENGTH
};

// For many samples of a row, a search keeps a tree in the scratch: each node has the greatest
// entry, and the sum, of this many below it. Level 0 is the row itself, and the last level has at
// most this many nodes.
enum { TREE_BITS = 3, TREE_WIDTH = 1 << TREE_BITS };

DLRAND_FN dlrand_i64 level_nodes(dlrand_i64 classes, dlrand_u32 level) {
  return ((classes - 1) >> TREE_BITS * level) + 1;
}

// The nodes of the levels from 1 to below `level`.
DLRAND_FN dlrand_i64 level_start(dlrand_i64 classes, dlrand_u32 level) {
  dlrand_i64 start = 0;
  for (dlrand_u32 below = 1; below < level; below++) start += level_nodes(classes, below);
  return start;
}

// Groups cannot wait for each other, so a table is built by launches of its own.
typedef enum row_pass { PASS_SAMPLES, PASS_TOPS, PASS_SUMS, PASS_RANKS, PASS_MERGE } row_pass;

enum { TABLE_ENTRY_BYTES = 16 }; // A tree's node, or a class with its rank.

typedef struct launch_rows {
  dlrand_i64 classes, class_step;
  dlrand_i64 factor_steps[2]; // Of a Cholesky factor's rows and columns.
  dlrand_i64 scratch_start;
  dlrand_i64 table_entries;
  // The ranks that are drawn, the units that a search's lane takes, a shuffle's unit in values, or
  // the items that share the blocks of one of torch_cuda's threads.
  dlrand_i64 count;
  dlrand_u32 pass;
  // Of a search's tree, which it has only if `levels` is not 0. A ranking's pass makes sorted runs
  // of 2^level classes, of which a merge joins 2^fan_bits into one. A selection of tokens has
  // 2^fan_bits bins.
  dlrand_u32 level, levels, fan_bits;
  dlrand_u32 segment; // How many of a search's lanes share a stretch of the row.
  // Whether a row has logits; which of pick's algorithms; which list a ranking's pass reads.
  dlrand_u32 variant;
} launch_rows;

enum { PICK_EVEN, PICK_PERMUTED, PICK_SHUFFLED };

// Passed by value. Fields are laid out so that host and device compilers add no padding.
typedef struct launch {
  dlrand_u64 items;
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
  dlrand_u32 out_word_bytes, is_signed, inclusive;
  dlrand_u32 params_vary; // A bit for each parameter that changes along a row.
  dlrand_u32 op, format, domain, has_tensors;
  dlrand_u32 draws; // Those that an op with a law must make.
  dlrand_u32 lane_bits, strip_values;
  // Above the lane's bits, an item's number has a digit for each axis, from the closest in memory.
  // Digit `part_digit`, if it has so many, counts a row's strips or a table's parts, and has no
  // steps. The last needs no divisor.
  dlrand_u32 digits, part_digit;
  launch_divisor divisors[LAUNCH_DIGITS - 1];
  launch_offsets steps[LAUNCH_DIGITS];
  dlrand_u64 key_end[2]; // The half of chacha20's key that `stream` has no room for.
} launch;

#endif
