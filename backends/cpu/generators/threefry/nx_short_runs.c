// The draws that a loop makes from an nx key, a vector at a time. A slice's steps and stages would
// cost more than their few values.
#include "nx_short_runs.h"
#include "ciphers/threefry_runs.h"

#include <dlrand/params.h>

enum { MOST_WORDS = 4 * LANES }; // With more, a slice is as quick.
_Static_assert(MOST_WORDS <= 64, "fill_words must have room");

DLRAND_FN dlrand_words encrypt(const dlrand_request *request, dlrand_words counter) {
  const dlrand_words mask = splat_key(request->counter_xor);
  return dlrand_threefry(splat_key(request->key.words.u64[0]),
                         (dlrand_words){counter.first ^ mask.second, counter.second ^ mask.first});
}

DLRAND_FN dlrand_vf32 erfinv(dlrand_vf32 u) {
  VECTOR_ALIGNED float narrow[LANES];
  VECTOR_ALIGNED double wide[LANES];
  store_f32(narrow, u);
  for (int i = 0; i < LANES; i++) wide[i] = narrow[i];
  UNROLL
  for (int i = 0; i < LANES; i += LONG_LANES)
    store_f64(wide + i, dlrand_nx_erfinv(load_f64(wide + i)));
  for (int i = 0; i < LANES; i++) narrow[i] = (float)wide[i];
  return load_f32(narrow);
}

DLRAND_FN dlrand_vf32 splat_param(const dlrand_request *request, int param) {
  return dlrand_splat_f32((float)dlrand_scalar_real(&request->params[param]));
}

// A split's keys are its list of words as they are.
DLRAND_FN void fill_words(const dlrand_request *request, uint32_t op, uint32_t count, char *out) {
  const dlrand_rounding to = {DLRAND_FORMAT_F32, true};
  VECTOR_ALIGNED uint32_t values[64]; // For any lanes: GCC takes each of copy_row's sizes as used.
  uint32_t first = 0;
  do {
    const dlrand_vu32 places = lane_numbers() + first;
    dlrand_vu32 x =
        dlrand_nx_word(encrypt(request, dlrand_nx_counter(places, count)), places, count);
    if (op != DLRAND_OP_SPLIT) {
      dlrand_vf32 standard = dlrand_top_unit32(x, to);
      if (op == DLRAND_OP_NORMAL) standard = erfinv(dlrand_signed_unit32(standard, to));
      x = dlrand_bits32(dlrand_apply_params32(op, standard, splat_param(request, 0),
                                              splat_param(request, 1), to));
    }
    store32(values + first, x);
    first += LANES;
  } while (first < count);
  copy_row(out, (const char *)values, count * sizeof *values);
}

static void fold_in(const dlrand_request *request, char *out) {
  const dlrand_words data = splat_key(request->params[0].value.u64);
  const dlrand_words key = encrypt(request, (dlrand_words){data.second, data.first});
  memcpy(out, &key.first, sizeof(uint32_t));
  memcpy(out + sizeof(uint32_t), &key.second, sizeof(uint32_t));
}

bool ISA_SYMBOL(fill_short_nx_run)(const dlrand_request *request, const contiguous_run *run) {
  const uint32_t op = request->op, count = (uint32_t)(run->count * run->pitch / 4);
  if (count > MOST_WORDS) return false;
  if (op == DLRAND_OP_FOLD_IN)
    fold_in(request, run->out);
  else if (op == DLRAND_OP_SPLIT)
    fill_words(request, DLRAND_OP_SPLIT, count, run->out);
  else if (op == DLRAND_OP_UNIFORM)
    fill_words(request, DLRAND_OP_UNIFORM, count, run->out);
  else
    fill_words(request, DLRAND_OP_NORMAL, count, run->out);
  return true;
}
