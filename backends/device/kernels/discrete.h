// discrete_laplace and discrete_gaussian, which need no floats. A unit is an element. It is a part
// of op_kernels.h.
#ifndef DLRAND_DEVICE_KERNELS_DISCRETE_H
#define DLRAND_DEVICE_KERNELS_DISCRETE_H

// Of its 16 hexadecimal digits.
DEVICE_FN dlrand_u64 reverse_digits(dlrand_u64 x) {
  x = (x & 0x0f0f0f0f0f0f0f0fUL) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fUL);
  x = (x & 0x00ff00ff00ff00ffUL) << 8 | (x >> 8 & 0x00ff00ff00ff00ffUL);
  x = (x & 0x0000ffff0000ffffUL) << 16 | (x >> 16 & 0x0000ffff0000ffffUL);
#ifdef DLRAND_OPENCL // Compilers turn two shifts into an instruction that Oclgrind lacks.
  return rotate(x, 32UL);
#else
  return x << 32 | x >> 32;
#endif
}

// As dlrand_feed_noise. A warp pays for every kind of step at each digit, and most digits are those
// of u, so all but the last of those that half a block has are taken at once.
DEVICE_FN bool feed_block(dlrand_noise *state, dlrand_block block) {
  dlrand_u64 digits = dlrand_block_half(block, 0);
  KEEP_ROLLED
  for (dlrand_u32 place = 0; place < 32; place++, digits >>= 4) {
    if (place == 16) digits = dlrand_block_half(block, 1);
    if (state->step == DLRAND_DRAW_U) {
      const dlrand_u32 count = dlrand_min_u32(15 - state->digits, 15 - place % 16);
      state->sum = state->sum << 4 * count | reverse_digits(digits) >> 4 >> (60 - 4 * count);
      state->digits += count;
      place += count;
      digits >>= 4 * count;
    }
    if (dlrand_feed_digit(state, (dlrand_u32)digits & 15)) return true;
  }
  return false;
}

DEVICE_FN void write_noise(const launch *job, buffers data, strip part) {
  const dlrand_stream stream = load_stream(job, data, part.row.key);
  const bool gaussian = job->op == DLRAND_CODE_DISCRETE_GAUSSIAN;
  dlrand_noise state = dlrand_start_noise(0, gaussian);
  bool good = true;
  dlrand_u32 attempt = 0;
  EACH_ATTEMPT(part) {
    if (!attempt) {
      const dlrand_u64 scale_bits =
          param_f64_bits(job->params[0], load_param(job, data, part.row, part.column, 0));
      good = dlrand_allows_noise(scale_bits);
      state = dlrand_start_noise(scale_bits, gaussian);
    }
    const dlrand_block block =
        dlrand_stream_block(stream, index_at(part, part.column), attempt++, job->domain);
    if (good && !feed_block(&state, block)) continue;
    store_element(job, data, part.row, part.column,
                  good ? dlrand_noise_value(&state, job->most) : ~job->most);
    part.column += part.stride;
    attempt = 0;
  }
}

DEFINE_STRIP_RUN(run_discrete_32, write_noise, 1, 1)

#endif
