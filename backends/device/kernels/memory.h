// A kernel's loads and stores. GLOBAL is the address space of buffers.
#ifndef DLRAND_DEVICE_KERNELS_MEMORY_H
#define DLRAND_DEVICE_KERNELS_MEMORY_H

#include "launch.h"

// On a GPU, loops over a unit must unroll, so that its arrays stay in registers. On a CPU device
// they must not, so that they are vectorised.
#if VECTOR_BLOCKS
#define UNROLL
#else
#define UNROLL DLRAND_UNROLL_ON_DEVICE
#endif

typedef struct buffers {
  GLOBAL char *out;
  GLOBAL const char *keys, *params[LAUNCH_SLOTS];
  GLOBAL char *scratch;
} buffers;

// A row's launch_offsets, and a unit within it.
typedef struct launch_place {
  dlrand_i64 unit, index, table, out, key, params[LAUNCH_SLOTS];
} launch_place;

// Every address is aligned to the bytes moved.
DEVICE_FN dlrand_u64 load_bits(GLOBAL const char *from, dlrand_u32 bytes) {
  switch (bytes) {
    case 1: return *(GLOBAL const unsigned char *)from;
    case 2: return *(GLOBAL const unsigned short *)from;
    case 4: return *(GLOBAL const dlrand_u32 *)from;
    default: return *(GLOBAL const dlrand_u64 *)from;
  }
}

DEVICE_FN void store_bits(GLOBAL char *to, int bytes, dlrand_u64 bits) {
  switch (bytes) {
    case 1: *(GLOBAL unsigned char *)to = (unsigned char)bits; break;
    case 2: *(GLOBAL unsigned short *)to = (unsigned short)bits; break;
    case 4: *(GLOBAL dlrand_u32 *)to = (dlrand_u32)bits; break;
    default: *(GLOBAL dlrand_u64 *)to = bits; break;
  }
}

DEVICE_FN void store_16_bytes(GLOBAL char *to, const dlrand_u32 *words) {
#ifdef DLRAND_OPENCL
  *(GLOBAL uint4 *)to = (uint4)(words[0], words[1], words[2], words[3]);
#else
  *(uint4 *)to = make_uint4(words[0], words[1], words[2], words[3]);
#endif
}

DEVICE_FN bool is_aligned(GLOBAL const char *address, int bytes) {
  return ((size_t)address & (size_t)(bytes - 1)) == 0;
}

// Values packed into words, as they lie in memory. Put them in order of slot.
DEVICE_FN void pack_value(dlrand_u32 *packed, int slot, int bytes, dlrand_u64 value) {
  const int word = slot * bytes / 4, shift = slot * bytes % 4 * 8;
  const dlrand_u32 part = (dlrand_u32)value & (bytes < 4 ? (1U << 8 * bytes) - 1 : ~0U);
  packed[word] = shift ? packed[word] | part << shift : part;
  if (bytes == 8) packed[word + 1] = (dlrand_u32)(value >> 32);
}

DEVICE_FN dlrand_u64 packed_value(const dlrand_u32 *packed, int slot, int bytes) {
  const int word = slot * bytes / 4;
  if (bytes == 8) return (dlrand_u64)packed[word + 1] << 32 | packed[word];
  return packed[word] >> slot * bytes % 4 * 8;
}

// The most that one store can take of `bytes` packed bytes.
DEVICE_FN int store_width(int bytes) {
  return bytes < STORE_BYTES ? bytes : STORE_BYTES;
}

// `to` is aligned to the store width.
DEVICE_FN void store_packed(GLOBAL char *to, const dlrand_u32 *packed, int bytes) {
  if (bytes < STORE_BYTES) store_bits(to, bytes, packed_value(packed, 0, bytes));
  UNROLL
  for (int word = 0; word + 4 <= bytes / 4; word += 4)
    store_16_bytes(to + (dlrand_i64)word * 4, packed + word);
}

// Writes `count` values to a row, from `column` on, but for those that lie outside it.
DEVICE_FN void store_values(const launch *job, GLOBAL char *row, dlrand_i64 column, int bytes,
                            const dlrand_u32 *packed, int count) {
  const dlrand_i64 step = job->along.out;
  if (column >= 0 && column + count <= job->length && step == bytes &&
      is_aligned(row + column * step, store_width(count * bytes))) {
    store_packed(row + column * step, packed, count * bytes);
    return;
  }
  UNROLL
  for (int slot = 0; slot < count; slot++)
    if ((dlrand_u64)(column + slot) < (dlrand_u64)job->length)
      store_bits(row + (column + slot) * step, bytes, packed_value(packed, slot, bytes));
}

DEVICE_FN dlrand_u64 load_param(const launch *job, buffers data, launch_place row,
                                dlrand_i64 column, int which) {
  if (which >= LAUNCH_SLOTS || !job->params[which].is_tensor) return job->params[which].bits;
  return load_bits(data.params[which] + row.params[which] + column * job->along.params[which],
                   job->params[which].bytes);
}

DEVICE_FN dlrand_u64 load_key_half(const launch *job, GLOBAL const char *key, dlrand_i64 which) {
  const dlrand_i64 step = job->key_word_step;
  if (job->key_word_bytes == 8) return load_bits(key + which * step, 8);
  return load_bits(key + 2 * which * step, 4) | load_bits(key + (2 * which + 1) * step, 4) << 32;
}

DEVICE_FN dlrand_stream load_stream(const launch *job, buffers data, dlrand_i64 offset) {
  dlrand_stream stream = job->stream;
  if (job->key_word_bytes) {
    stream.seed = load_key_half(job, data.keys + offset, 0);
    stream.offset = load_key_half(job, data.keys + offset, 1);
  }
  return stream;
}

DEVICE_FN void store_key(const launch *job, GLOBAL char *to, dlrand_block key) {
  const dlrand_i64 step = job->out_word_step;
  if (step == job->out_word_bytes && is_aligned(to, KEY_BYTES)) {
    store_16_bytes(to, key.words);
  } else if (job->out_word_bytes == 8) {
    store_bits(to, 8, dlrand_block_half(key, 0));
    store_bits(to + step, 8, dlrand_block_half(key, 1));
  } else {
    UNROLL
    for (int word = 0; word < 4; word++) store_bits(to + word * step, 4, key.words[word]);
  }
}

#endif
