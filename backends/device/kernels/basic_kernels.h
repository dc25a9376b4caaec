// The body of the basic ops' kernels. The including file defines GLOBAL, SHARED, DEVICE_FN and
// VECTOR_BLOCKS; and unless that is 0, draw_vector.
#ifndef DLRAND_DEVICE_KERNELS_BASIC_KERNELS_H
#define DLRAND_DEVICE_KERNELS_BASIC_KERNELS_H

#include "ciphers.h"
#include "laws.h"
#include "samplers.h"
#include "strips.h"

// The words that a unit draws, and the words that its values take: up to 8 of 8 bytes a block.
enum { UNIT_WORDS = VECTOR_BLOCKS ? 4 * VECTOR_BLOCKS : 16 };
enum { PACKED_WORDS = VECTOR_BLOCKS ? 16 * VECTOR_BLOCKS : 16 };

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
DEVICE_FN sample_law load_law(kernel_variant variant, const launch *job, buffers data, strip part,
                              dlrand_u32 column) {
  column = column < part.end ? column : part.end - 1;
  column = column < part.begin ? part.begin : column;
  return prepare_law(variant, job, load_param(job, data, part.row, column, 0),
                     load_param(job, data, part.row, column, 1));
}

DEVICE_FN bool loads_laws(kernel_variant variant, const launch *job) {
  return variant.op != KERNEL_BITS && job->has_tensors;
}

// Packs the values of the lane's next unit. A general kernel loads its laws here, if it has to.
DEVICE_FN void make_values(kernel_variant variant, const launch *job, buffers data, strip part,
                           dlrand_stream stream, sample_law current, dlrand_u32 *packed) {
  const dlrand_u64 block = own_block(part, block_values(variant));
  dlrand_u32 words[UNIT_WORDS];
  draw_blocks(variant, job, stream, block, words);
  const draws unit = {stream, block * (dlrand_u64)block_values(variant), words};
  // A step makes whole words, and whole pairs of normals.
  const int pair = variant.op == KERNEL_NORMAL ? 2 : 1,
            step = variant.bytes < 4 ? 4 / variant.bytes : pair;
  UNROLL
  for (int number = 0; number < unit_values(variant) / step; number++) {
    const int word = number * (step * variant.bytes / 4);
    DLRAND_UNROLL_ON_DEVICE
    for (int i = 0; i < step; i++) {
      const int slot = number * step + i, member = i % pair;
      if (!variant.dense && loads_laws(variant, job) && (!slot || job->params_vary))
        current = load_law(variant, job, data, part, part.column + slot);
      pack_value(packed + word, i, variant.bytes,
                 sample(variant, unit, slot - member, member, current) ^
                     (variant.op == KERNEL_BERNOULLI ? job->zero : 0));
    }
  }
}

// Whether a GPU's dense kernel may take the shortest loop: for 32-bit bits, for a float32 uniform
// on [0, 1), and for a float32 normal that cannot overflow.
DEVICE_FN bool has_short_loop(kernel_variant variant, sample_law of) {
  if (VECTOR_BLOCKS || !variant.dense || variant.bytes != 4) return false;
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
  // A square root has a branch, across which nothing is scheduled, so both come last.
  const float logs[] = {dlrand_log32(dlrand_radius_uniform32(block.words[0])),
                        dlrand_log32(dlrand_radius_uniform32(block.words[2]))};
  const dlrand_pair32 turns[] = {dlrand_cos_sin32(block.words[1]),
                                 dlrand_cos_sin32(block.words[3])};
  UNROLL
  for (int i = 0; i < 4; i++) {
    const float z = dlrand_mul32(dlrand_radius_of_log32(logs[i / 2]),
                                 i % 2 ? turns[i / 2].second : turns[i / 2].first);
    const float value = variant.op == KERNEL_NORMAL
                            ? dlrand_fma32(z, std, mean)
                            : dlrand_unit32(block.words[i], DLRAND_FORMAT_F32);
    packed[i] = variant.op == KERNEL_BITS ? block.words[i] : dlrand_bits32(value);
  }
}

// dlrand_philox, on its rounds' keys.
DEVICE_FN dlrand_block encrypt(const dlrand_u32 *keys, dlrand_block x) {
  UNROLL
  for (int i = 0; i < 2 * DLRAND_PHILOX_ROUNDS; i += 2) {
    const dlrand_block next = {
        {dlrand_product_high(DLRAND_PHILOX_M1, x.words[2]) ^ x.words[1] ^ keys[i],
         DLRAND_PHILOX_M1 * x.words[2],
         dlrand_product_high(DLRAND_PHILOX_M0, x.words[0]) ^ x.words[3] ^ keys[i + 1],
         DLRAND_PHILOX_M0 * x.words[0]}};
    x = next;
  }
  return x;
}

// The shortest loop, over the whole units from the lane's next. Only the counter's lowest word
// changes, so the first rounds' other products leave it. It returns the first column not done.
DEVICE_FN dlrand_u32 stream_units(kernel_variant variant, sample_law of, dlrand_u64 seed,
                                  dlrand_block counter, GLOBAL char *out, bool aligned,
                                  strip part) {
  dlrand_u32 keys[2 * DLRAND_PHILOX_ROUNDS];
  UNROLL
  for (dlrand_u32 round = 0; round < DLRAND_PHILOX_ROUNDS; round++) {
    keys[2 * round] = pin((dlrand_u32)seed + round * DLRAND_PHILOX_W0);
    keys[2 * round + 1] = pin((dlrand_u32)(seed >> 32) + round * DLRAND_PHILOX_W1);
  }
  keys[1] = pin(keys[1] ^ counter.words[3]); // That word meets nothing else.
  counter.words[3] = 0;
  counter.words[2] = pin(counter.words[2]);
  const dlrand_u32 first = counter.words[0], end = pin(first + part.end / 4),
                   step = pin(part.stride / 4);
  out += (dlrand_u64)part.column * 4;
  KEEP_ROLLED
  for (counter.words[0] += part.column / 4; counter.words[0] < end; counter.words[0] += step) {
    dlrand_u32 packed[4];
    make_unclamped_values(variant, of, encrypt(keys, counter), packed);
    store_adjacent(out, 4, packed, 4, aligned);
    out += (dlrand_u64)step * STORE_BYTES;
  }
  return (counter.words[0] - first) * 4;
}

DEVICE_FN void write_strip(kernel_variant variant, const launch *job, buffers data, strip part) {
  const dlrand_stream stream = load_stream(job, data, part.row.key);
  const sample_law law = variant.dense && loads_laws(variant, job)
                             ? load_law(variant, job, data, part, 0)
                             : job->scalar_law;
  line to = out_line(job, data, part);
  if (variant.dense) to.step = variant.bytes;
  const dlrand_u64 counter = stream.offset + (dlrand_u64)part.row.index / 4;
  dlrand_u32 next = part.column + part.stride;
  // A first unit that is not whole waits until after, so that its lane keeps step with the others.
  if (has_short_loop(variant, law) && (dlrand_u32)counter <= ~(part.end + part.stride)) {
    const bool waits = part.column < part.begin;
    strip whole = part;
    if (waits) whole.column = next;
    const dlrand_block first = dlrand_make_block(counter, stream.counter_xor);
    next = to.packed_end ? stream_units(variant, law, stream.seed, first, to.start, true, whole)
                         : stream_units(variant, law, stream.seed, first, to.start, false, whole);
    if (!waits) part.column = next, next += part.stride;
  }
  KEEP_ROLLED
  for (; part.column < part.end; part.column = next, next += part.stride) {
    dlrand_u32 packed[PACKED_WORDS];
    make_values(variant, job, data, part, stream, law, packed);
    store_unit(to, part.column, variant.bytes, packed, unit_values(variant));
  }
}

DEVICE_FN void run_basic(kernel_variant variant, const launch *job, buffers data, worker self) {
  for (; self.item < self.end; self.item += self.step) {
    const strip part = open_strip(job, self.item, block_values(variant), unit_values(variant));
    if (part.column < part.end) write_strip(variant, job, data, part);
  }
}

#endif
