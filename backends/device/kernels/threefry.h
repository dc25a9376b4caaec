// threefry's draws, and its ops that need no floats. A unit is an element. It is a part of
// op_kernels.h.
#ifndef DLRAND_DEVICE_KERNELS_THREEFRY_H
#define DLRAND_DEVICE_KERNELS_THREEFRY_H

DEVICE_FN dlrand_rounding launch_rounding(const launch *job) {
  const dlrand_rounding to = {(dlrand_format)job->format, false};
  return to;
}

DEVICE_FN dlrand_u64 join_words(dlrand_words x) {
  return (dlrand_u64)x.first << 32 | x.second;
}

DEVICE_FN dlrand_words load_threefry_key(const launch *job, buffers data, launch_place row) {
  const dlrand_u64 both =
      job->key_word_bytes ? load_key_half(job, data.keys + row.key, 0) : job->stream.seed;
  const dlrand_words key = {(dlrand_u32)both, (dlrand_u32)(both >> 32)};
  return key;
}

DEVICE_FN dlrand_words threefry_block(const launch *job, dlrand_words key, dlrand_u64 counter) {
  counter ^= job->stream.counter_xor;
  const dlrand_words x = {(dlrand_u32)(counter >> 32), (dlrand_u32)counter};
  return dlrand_threefry(key, x);
}

DEVICE_FN void store_element(const launch *job, buffers data, launch_place row, dlrand_u64 bits) {
  store_bits(data.out + row.out + row.unit * job->along.out, (int)job->out_word_bytes, bits);
}

DEVICE_FN dlrand_u64 threefry_randint(const launch *job, buffers data, launch_place row,
                                      dlrand_words key) {
  const dlrand_range range =
      dlrand_clipped_range(param_integer(job->params[0], load_param(job, data, row, row.unit, 0)),
                           param_integer(job->params[1], load_param(job, data, row, row.unit, 1)),
                           job->inclusive, 8 * (int)job->out_word_bytes, job->is_signed);
  const dlrand_u64 index = (dlrand_u64)(row.index + row.unit);
  const dlrand_words a = threefry_block(job, threefry_block(job, key, 0), index),
                     b = threefry_block(job, threefry_block(job, key, 1), index);
  const dlrand_u32 size = (dlrand_u32)range.size;
  if (job->out_word_bytes < 8)
    return range.low + dlrand_two_draw_remainder32(a.first ^ a.second, b.first ^ b.second, size,
                                                   dlrand_reciprocal32(size), 1U << 16);
  return range.low + dlrand_two_draw_remainder64(join_words(a), join_words(b), range.size,
                                                 dlrand_reciprocal64(range.size),
                                                 (dlrand_u64)1 << 32);
}

DEVICE_FN void threefry_integer_unit(const launch *job, buffers data, launch_place row) {
  const dlrand_words key = load_threefry_key(job, data, row);
  if (job->op == DLRAND_CODE_RANDINT) {
    store_element(job, data, row, threefry_randint(job, data, row, key));
    return;
  }
  const dlrand_u64 given = param_integer(job->params[0], load_param(job, data, row, 0, 0)).bits;
  dlrand_words x = {(dlrand_u32)(given >> 32), (dlrand_u32)given};
  if (job->op != DLRAND_CODE_KEY)
    x = threefry_block(
        job, key, job->op == DLRAND_CODE_FOLD_IN ? x.second : (dlrand_u64)(row.index + row.unit));
  if (job->op == DLRAND_CODE_BITS) {
    store_element(job, data, row, job->out_word_bytes == 8 ? join_words(x) : x.first ^ x.second);
    return;
  }
  store_element(job, data, row, x.first);
  row.out += job->out_word_step;
  store_element(job, data, row, x.second);
}

DEFINE_RUN(run_threefry_integers_32, threefry_integer_unit)

#endif
