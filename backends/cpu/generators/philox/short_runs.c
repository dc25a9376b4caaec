// Short contiguous runs of the commonest ops, for which a plan and a tile would cost more than the
// values. No value is wider than its draw, so the words become values where they lie.
#include "ciphers/philox_rounds.h"
#include "fused.h"
#include "samplers/elementwise/bernoulli.h"
#include "samplers/elementwise/normal.h"
#include "samplers/elementwise/randint.h"
#include "samplers/elementwise/uniform.h"

#include <dlrand/kernel/fold.h>
#include <dlrand/params.h>

enum { SHORT_WORDS = 256 };

// Not inlined, or the round keys would be hoisted out of a loop that mostly runs once.
__attribute__((noinline)) static void draw_group(uint64_t seed, uint64_t counter,
                                                 uint64_t counter_high, uint32_t *words) {
  group state = {{lane_blocks() + (uint32_t)counter, dlrand_splat_u32((uint32_t)(counter >> 32)),
                  dlrand_splat_u32((uint32_t)counter_high),
                  dlrand_splat_u32((uint32_t)(counter_high >> 32))}};
  dlrand_vu32 k0 = dlrand_splat_u32((uint32_t)seed), k1 = dlrand_splat_u32((uint32_t)(seed >> 32));
  UNROLL
  for (int round = 0; round < LAST_ROUND; round++) {
    state = philox_round(state, k0, k1, round);
    k0 = opaque(k0 + DLRAND_PHILOX_W0);
    k1 = opaque(k1 + DLRAND_PHILOX_W1);
  }
  state = last_round(state, k0, k1, AS_WORDS);
  UNROLL
  for (int64_t i = 0; i < 4; i++) store32(words + i * LANES, state.x[i]);
}

DLRAND_FN double real_param(const dlrand_request *request, int param) {
  return dlrand_scalar_real(&request->params[param]);
}

// How many words the run takes; 0 if it is not an op and dtype of this file.
DLRAND_FN int64_t count_words(uint32_t op, const contiguous_run *run) {
  if (op >= DLRAND_OP_BITS && op <= DLRAND_OP_RANDINT) return run->count * (run->pitch >> 2);
  if (op == DLRAND_OP_SPLIT) return 4 * run->count;
  return op == DLRAND_OP_BERNOULLI && run->pitch == 1 ? (run->count + 1) >> 1 : 0;
}

static void fill_one_key(const dlrand_request *request, char *out) {
  const dlrand_stream stream = {request->key.words.u64[0], request->key.words.u64[1],
                                request->counter_xor};
  const uint64_t data = request->param_count ? request->params[0].value.u64 : 0;
  const dlrand_block key =
      request->op == DLRAND_OP_KEY ? dlrand_make_block(data, 0) : dlrand_fold_integer(stream, data);
  memcpy(out, &key, sizeof key);
}

bool ISA_SYMBOL(fill_short_run)(const dlrand_request *request, const contiguous_run *run) {
  const uint32_t op = request->op;
  if (op <= DLRAND_OP_FOLD_IN && run->count == 1) {
    fill_one_key(request, run->out);
    return true;
  }
  const bool wide = run->pitch == 8;
  const int64_t count = count_words(op, run);
  const block_address first = {request->key.words.u64[0], request->key.words.u64[1]};
  if (count < 1 || count > SHORT_WORDS || run_carries(first, (count + 3) >> 2)) return false;

  VECTOR_ALIGNED uint32_t words[SHORT_WORDS];
  const uint64_t counter_high = dlrand_counter_high(
      0, op == DLRAND_OP_BERNOULLI ? DLRAND_DOMAIN_BERNOULLI : DLRAND_DOMAIN_BASE,
      request->counter_xor);
  for (int64_t done = 0; done < count; done += GROUP_WORDS)
    draw_group(first.seed, first.counter + (uint64_t)done / 4, counter_high, words + done);
  if (op == DLRAND_OP_UNIFORM) {
    uniforms_in_place(real_param(request, 0), real_param(request, 1), wide, count, words);
  } else if (op == DLRAND_OP_NORMAL && wide) {
    normals_in_place64(real_param(request, 0), real_param(request, 1), count, words);
  } else if (op == DLRAND_OP_NORMAL) {
    normals_in_place32(real_param(request, 0), real_param(request, 1), count, words);
  } else if (op == DLRAND_OP_RANDINT) {
    const uint64_t low = request->params[0].value.u64;
    if (!integers_in_place(low, request->params[1].value.u64 - low, count, wide, words))
      return false;
  } else if (op == DLRAND_OP_BERNOULLI) {
    if (!flags_in_place(real_param(request, 0), count, words)) return false;
  } else if (op == DLRAND_OP_BITS) {
    for (int64_t i = 0; wide && i < count; i += LONG_WORDS)
      store64(words + i, load_longs(words + i));
  } else if (op == DLRAND_OP_SPLIT) {
    for (int64_t i = 0; i < run->count; i++)
      memcpy(run->out + i * run->pitch, words + 4 * i, sizeof(dlrand_block));
    return true;
  }
  copy_row(run->out, (const char *)words, (size_t)(run->count * run->pitch));
  return true;
}
