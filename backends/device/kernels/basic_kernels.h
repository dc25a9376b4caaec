// The body of the basic ops' kernels. The including file defines GLOBAL, DEVICE_FN and
// VECTOR_BLOCKS; and unless that is 0, draw_vector.
#ifndef DLRAND_DEVICE_KERNELS_BASIC_KERNELS_H
#define DLRAND_DEVICE_KERNELS_BASIC_KERNELS_H

#include "laws.h"
#include "places.h"
#include "samplers.h"

// The words that a unit draws, and the words that its values take: up to 8 of 8 bytes a block.
enum { UNIT_WORDS = VECTOR_BLOCKS ? 4 * VECTOR_BLOCKS : 16 };
enum { PACKED_WORDS = VECTOR_BLOCKS ? 16 * VECTOR_BLOCKS : 16 };

DEVICE_FN void write_key(kernel_variant variant, const launch *job, buffers data, launch_place row,
                         dlrand_stream stream) {
  const dlrand_u64 given = param_integer(job->params[0], load_param(job, data, row, 0, 0)).bits;
  dlrand_block key = dlrand_make_block(given, 0);
  if (variant.op == KERNEL_SPLIT)
    key = dlrand_fold_integer(stream, (dlrand_u64)(row.index + row.unit));
  if (variant.op == KERNEL_FOLD_IN) key = dlrand_fold_integer(stream, given);
  if (variant.op == KERNEL_FOLD_IN_STRING)
    key = dlrand_fold_digest(stream, dlrand_make_block(given, job->params[1].bits));
  store_key(job, data.out + row.out + row.unit * job->along.out, key);
}

DEVICE_FN void draw_blocks(kernel_variant variant, const launch *job, dlrand_stream stream,
                           dlrand_u64 first, dlrand_u32 *words) {
  const dlrand_u32 domain = variant.op == KERNEL_BERNOULLI ? job->domain : DLRAND_DOMAIN_BASE;
#if VECTOR_BLOCKS
  draw_vector(stream, first, domain, words);
#else
  UNROLL
  for (int i = 0; i < unit_blocks(variant); i++) {
    const dlrand_block block = dlrand_stream_block(stream, first + (dlrand_u64)i, 0, domain);
    UNROLL
    for (int word = 0; word < 4; word++) words[4 * i + word] = block.words[word];
  }
#endif
}

// A column outside the row takes the nearest one's law: its value is dropped, but its parameters
// must not be read.
DEVICE_FN sample_law load_law(kernel_variant variant, const launch *job, buffers data,
                              launch_place row, dlrand_i64 column) {
  column = column < job->length ? column : job->length - 1;
  column = column < 0 ? 0 : column;
  return prepare_law(variant, job, load_param(job, data, row, column, 0),
                     load_param(job, data, row, column, 1));
}

// Packs the values of the unit that starts at `block`, which is at `column` of its row.
DEVICE_FN void make_values(kernel_variant variant, const launch *job, buffers data,
                           launch_place row, dlrand_stream stream, dlrand_u64 block,
                           dlrand_i64 column, dlrand_u32 *packed) {
  dlrand_u32 words[UNIT_WORDS];
  draw_blocks(variant, job, stream, block, words);
  const draws unit = {stream, block * (dlrand_u64)block_values(variant), words};
  const bool loads = !variant.dense && variant.op != KERNEL_BITS && job->has_tensors;
  sample_law current = job->scalar_law;
  // A step makes whole words, and whole pairs of normals.
  const int pair = variant.op == KERNEL_NORMAL ? 2 : 1,
            step = variant.bytes < 4 ? 4 / variant.bytes : pair;
  UNROLL
  for (int number = 0; number < unit_values(variant) / step; number++) {
    const int word = number * (step * variant.bytes / 4);
    DLRAND_UNROLL_ON_DEVICE
    for (int i = 0; i < step; i++) {
      const int slot = number * step + i, member = i % pair;
      if (loads && (!slot || job->params_vary))
        current = load_law(variant, job, data, row, column + slot);
      pack_value(packed + word, i, variant.bytes,
                 sample(variant, unit, slot - member, member, current) ^
                     (variant.op == KERNEL_BERNOULLI ? job->zero : 0));
    }
  }
}

DEVICE_FN void write_values(kernel_variant variant, const launch *job, buffers data,
                            launch_place row, dlrand_stream stream) {
  const dlrand_i64 column =
      row.unit * unit_values(variant) - (row.index & (block_values(variant) - 1));
  if (column >= job->length) return; // Rows that start at another lane need one unit more.
  dlrand_u32 packed[PACKED_WORDS];
  const dlrand_u64 block =
      ((dlrand_u64)row.index + (dlrand_u64)column) / (dlrand_u64)block_values(variant);
  make_values(variant, job, data, row, stream, block, column, packed);
  store_values(job, data.out + row.out, column, variant.bytes, packed, unit_values(variant));
}

// Whether a GPU's dense kernel may take the shortest loop: for 32-bit bits, for a float32 uniform
// on [0, 1), and for a float32 normal that cannot overflow.
DEVICE_FN bool has_short_loop(kernel_variant variant, sample_law of) {
  if (VECTOR_BLOCKS || variant.bytes != 4) return false;
  const dlrand_u32 first = (dlrand_u32)of.terms[0], second = (dlrand_u32)of.terms[1],
                   cap = (dlrand_u32)of.terms[2], one = 0x3f800000U, two_to_100 = 0x71800000U;
  if (variant.op == KERNEL_UNIFORM) return !first && second == one && cap == one - 1;
  if (variant.op != KERNEL_NORMAL) return variant.op == KERNEL_BITS;
  return cap == dlrand_largest(DLRAND_FORMAT_F32) && (first & 0x7fffffffU) < two_to_100 &&
         second < two_to_100;
}

// Their values need no clamp.
DEVICE_FN void make_unclamped_values(kernel_variant variant, sample_law of, dlrand_block block,
                                     dlrand_u32 *packed) {
  const float mean = dlrand_as_f32((dlrand_u32)of.terms[0]),
              std = dlrand_as_f32((dlrand_u32)of.terms[1]);
  UNROLL
  for (int i = 0; i < 4; i++) {
    packed[i] = block.words[i];
    if (variant.op == KERNEL_UNIFORM)
      packed[i] = dlrand_bits32(dlrand_unit32(block.words[i], DLRAND_FORMAT_F32));
    if (variant.op != KERNEL_NORMAL) continue;
    const dlrand_pair32 z =
        dlrand_box_muller32(dlrand_radius32(block.words[i & 2]), block.words[i | 1]);
    packed[i] = dlrand_bits32(dlrand_fma32(i & 1 ? z.second : z.first, std, mean));
  }
}

// As stream_units, where only the counter's lowest word changes. The first rounds' other products
// then leave the loop.
DEVICE_FN dlrand_u32 stream_unclamped_units(kernel_variant variant, sample_law of,
                                            dlrand_stream stream, GLOBAL char *out,
                                            dlrand_u32 number, dlrand_u32 end, dlrand_u32 step) {
  dlrand_block counter = dlrand_make_block(stream.offset, stream.counter_xor);
  for (; number < end; number += step) {
    dlrand_u32 packed[4];
    counter.words[0] = (dlrand_u32)stream.offset + number;
    make_unclamped_values(variant, of, dlrand_philox(stream.seed, counter), packed);
    store_packed(out + (dlrand_u64)number * STORE_BYTES, packed, STORE_BYTES);
  }
  return number;
}

// The hot loop of a dense kernel: whole, aligned units, with nothing left to check. It returns the
// first unit that it did not do.
DEVICE_FN dlrand_u64 stream_units(kernel_variant variant, const launch *job, buffers data,
                                  dlrand_u64 number, dlrand_u64 end, dlrand_u64 step) {
  const dlrand_u64 lanes = (dlrand_u64)block_values(variant), index = (dlrand_u64)job->start.index;
  const dlrand_u64 whole = (dlrand_u64)job->length / (dlrand_u64)unit_values(variant);
  const int bytes = unit_values(variant) * variant.bytes;
  GLOBAL char *out = data.out + job->start.out;
  if (index % lanes || !is_aligned(out, STORE_BYTES)) return number;
  dlrand_stream stream = load_stream(job, data, job->start.key);
  stream.offset += index / lanes;
  end = end < whole ? end : whole;
  const bool carries = ((stream.offset & 0xffffffffU) + end + step) >> 32 != 0;
  if (number < end && !carries && has_short_loop(variant, job->scalar_law))
    return stream_unclamped_units(variant, job->scalar_law, stream, out, (dlrand_u32)number,
                                  (dlrand_u32)end, (dlrand_u32)step);
  for (; number < end; number += step) {
    dlrand_u32 packed[PACKED_WORDS];
    make_values(variant, job, data, first_row(job), stream,
                number * (dlrand_u64)unit_blocks(variant), 0, packed);
    store_packed(out + number * (dlrand_u64)bytes, packed, bytes);
  }
  return number;
}

// Does the units from `number` up to `end`, `step` apart.
DEVICE_FN void run_units(kernel_variant variant, const launch *job, buffers data, dlrand_u64 number,
                         dlrand_u64 end, dlrand_u64 step) {
  if (number >= end) return;
  if (variant.dense && variant.bytes != KEY_BYTES)
    number = stream_units(variant, job, data, number, end, step);
  for (; number < end; number += step) {
    launch_place row = first_row(job);
    row.unit = (dlrand_i64)number;
    if (!variant.dense) row = find_row(job, number);
    const dlrand_stream stream = load_stream(job, data, row.key);
    if (variant.bytes == KEY_BYTES)
      write_key(variant, job, data, row, stream);
    else
      write_values(variant, job, data, row, stream);
  }
}

#endif
