// What training relies on: masks that can be made again, noise that equals normal's, and rounding
// that loses nothing on average.
#include "harness.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t first[CHUNK], second[CHUNK], third[CHUNK];
static double x[CHUNK], y[CHUNK], z[CHUNK];

static void draw_normals(dlrand_type type, void *data) {
  draw(DLRAND_OP_NORMAL, fresh_key(), TENSOR(data, type, CHUNK),
       PARAMS(dlrand_real(0), dlrand_real(3)));
}

// The gradient goes through the same call, in place, and in any dtype.
SEEDED_TEST(dropout_backward_is_the_same_call) {
  const dlrand_key key = fresh_key();
  const dlrand_param p = dlrand_real(0.75);
  static uint8_t dropped[CHUNK];
  draw(DLRAND_OP_BERNOULLI, key, TENSOR(dropped, DLRAND_BOOL, CHUNK), &p);
  for (size_t pass = 0; pass < 2 * COUNT(FLOATS); pass++) {
    const dlrand_type type = FLOATS[pass / 2];
    void *out = pass % 2 ? first : second;
    draw_normals(type, first);
    load_values(type, first, CHUNK, x);
    // What is dropped is 0, where a product with a mask would be NaN.
    for (size_t i = 0; i < 64; i++) x[i] = i % 2 ? NAN : -INFINITY;
    store_values(type, x, CHUNK, first);
    const DLTensor input = TENSOR(first, type, CHUNK);
    draw(DLRAND_OP_DROPOUT, key, TENSOR(out, type, CHUNK), PARAMS(dlrand_tensor(&input), p));
    load_values(type, out, CHUNK, y);
    for (size_t i = 0; i < CHUNK; i++)
      assert_true(dropped[i]    ? y[i] == 0 && !signbit(y[i])
                  : isnan(x[i]) ? isnan(y[i])
                                : y[i] == 4 * x[i]);
  }
}

SEEDED_TEST(add_noise_is_normal_with_a_tensor_mean) {
  for (size_t t = 0; t < COUNT(FLOATS); t++) {
    const dlrand_type type = FLOATS[t];
    const size_t bytes = CHUNK * (size_t)dlrand_dtype(type).bits / 8;
    const double stds[] = {0, 0.02, value_at(type, largest_ordinal(type))};
    for (size_t i = 0; i < COUNT(stds); i++) {
      const dlrand_key key = fresh_key();
      draw_normals(type, first);
      const DLTensor input = TENSOR(first, type, CHUNK);
      const dlrand_param *params = PARAMS(dlrand_tensor(&input), dlrand_real(stds[i]));
      draw(DLRAND_OP_NORMAL, key, TENSOR(second, type, CHUNK), params);
      draw(DLRAND_OP_ADD_NOISE, key, TENSOR(third, type, CHUNK), params);
      draw(DLRAND_OP_ADD_NOISE, key, input, params);
      assert_memory_equal(third, second, bytes);
      assert_memory_equal(first, second, bytes);
    }
  }
}

// From x to y.
static void round_stochastically(dlrand_type type) {
  store_values(DLRAND_FLOAT32, x, CHUNK, first);
  const DLTensor input = TENSOR(first, DLRAND_FLOAT32, CHUNK);
  draw(DLRAND_OP_STOCHASTIC_ROUND, fresh_key(), TENSOR(second, type, CHUNK),
       PARAMS(dlrand_tensor(&input)));
  load_values(type, second, CHUNK, y);
}

SEEDED_TEST(stochastic_rounding_keeps_every_exact_value) {
  uint16_t patterns[CHUNK];
  for (size_t t = 2; t < COUNT(FLOATS); t++)
    for (size_t start = 0; start < 1 << 16; start += CHUNK) {
      for (size_t i = 0; i < CHUNK; i++) patterns[i] = (uint16_t)(start + i);
      load_values(FLOATS[t], patterns, CHUNK, x);
      round_stochastically(FLOATS[t]);
      for (size_t i = 0; i < CHUNK; i++)
        assert_true(isnan(x[i]) ? isnan(y[i]) : y[i] == x[i] && !signbit(y[i]) == !signbit(x[i]));
    }
}

// Adding noise to the bits would turn some finite values infinite, and some NaNs too.
SEEDED_TEST(stochastic_rounding_gives_a_neighbour) {
  static uint32_t bits[CHUNK];
  for (size_t t = 2; t < COUNT(FLOATS); t++)
    for (int round = 0; round < 16; round++) {
      const dlrand_type type = FLOATS[t];
      draw(DLRAND_OP_BITS, fresh_key(), TENSOR(bits, DLRAND_UINT32, CHUNK), NULL);
      memcpy(bits, (uint32_t[]){0x7f7fffff, 0xff7fffff, 0x7f800001, 0xffffffff, 0x477fefff, 1},
             6 * sizeof *bits);
      memcpy(first, bits, sizeof bits);
      const DLTensor input = TENSOR(bits, DLRAND_FLOAT32, CHUNK);
      draw(DLRAND_OP_STOCHASTIC_ROUND, fresh_key(), TENSOR(second, type, CHUNK),
           PARAMS(dlrand_tensor(&input)));
      load_values(DLRAND_FLOAT32, first, CHUNK, x);
      load_values(type, second, CHUNK, y);
      for (size_t i = 0; i < CHUNK; i++)
        assert_true(isnan(x[i]) ? isnan(y[i])
                                : y[i] == value_at(type, ordinal_of(type, x[i], floor)) ||
                                      y[i] == value_at(type, ordinal_of(type, x[i], ceil)));
    }
}

// Each update is a quarter of a step, as 1 + 2^-9 is in bfloat16. Rounding to nearest loses it.
SEEDED_TEST(small_updates_add_up) {
  enum { UPDATES = 64 };
  for (size_t t = 2; t < COUNT(FLOATS); t++)
    for (int direction = -1; direction <= 1; direction += 2) {
      const double step = direction * ldexp(1, 1 - significant_bits(FLOATS[t]));
      uint64_t ups = 0;
      for (size_t i = 0; i < CHUNK; i++) z[i] = direction;
      for (int update = 0; update < UPDATES; update++) {
        for (size_t i = 0; i < CHUNK; i++) x[i] = z[i] + step / 4;
        round_stochastically(FLOATS[t]);
        memcpy(z, y, sizeof z);
      }
      for (size_t i = 0; i < CHUNK; i++) ups += (uint64_t)lrint((z[i] - direction) / step);
      judge("the steps taken", binomial_p_value(ups, (uint64_t)UPDATES * CHUNK, 0.25));
      expect_lawful("updates from %d in %s", direction, dlrand_type_name(FLOATS[t]));
    }
}

enum { MASK_ROWS = 12, MASK_ROW = 50, BATCH = 240 };

typedef struct step_draws {
  float mask[MASK_ROWS][MASK_ROW];
  int64_t ids[BATCH], short_epoch[MASK_ROWS];
} step_draws;

// One worker's share of a step, from a stored key: a block of the mask's rows, every `workers`th
// sample of the step's window of a long epoch, and a block of a short one.
static bool draw_share(const char *stored, uint64_t step, int64_t worker, int64_t workers,
                       step_draws *all) {
  dlrand_key key, step_key;
  if (dlrand_key_from_text(stored, &key, &error) ||
      dlrand_fold_in(context, &key, step, &step_key, &error))
    return false;
  float one = 1;
  const int64_t rows = MASK_ROWS / workers;
  const DLTensor ones = dlrand_host_tensor(&one, DLRAND_FLOAT32, 0, NULL);
  DLTensor ids = TENSOR(all->ids + worker, DLRAND_INT64, BATCH / workers);
  ids.strides = &workers;
  return !try_draw(DLRAND_OP_DROPOUT, step_key,
                   TENSOR(all->mask[worker * rows], DLRAND_FLOAT32, rows, MASK_ROW),
                   PARAMS(dlrand_tensor(&ones), dlrand_real(0.5)),
                   OPTIONS(.global_shape = LIST(MASK_ROWS, MASK_ROW),
                           .offset = LIST(worker * rows, 0), .shard_rank = 2)) &&
         !try_draw(
             DLRAND_OP_PERMUTATION, key, ids, PARAMS(dlrand_int(1000000000000)),
             OPTIONS(.index_origin = step * BATCH + (uint64_t)worker, .index_strides = &workers)) &&
         !try_draw(DLRAND_OP_PERMUTATION, step_key,
                   TENSOR(all->short_epoch + worker * rows, DLRAND_INT64, rows),
                   PARAMS(dlrand_int(MASK_ROWS)),
                   OPTIONS(.index_origin = (uint64_t)(worker * rows)));
}

SEEDED_TEST(resuming_on_other_forked_workers) {
  const dlrand_key key = fresh_key();
  char stored[DLRAND_KEY_TEXT_SIZE];
  assert_ok(dlrand_key_to_text(&key, stored, sizeof stored, &error));
  step_draws alone, next;
  assert_true(draw_share(stored, 17, 0, 1, &alone) && draw_share(stored, 18, 0, 1, &next));
  assert_memory_not_equal(alone.mask, next.mask, sizeof alone.mask);
  assert_memory_not_equal(alone.ids, next.ids, sizeof alone.ids);
  step_draws *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(shared != MAP_FAILED);
  for (int64_t workers = 2; workers <= 4; workers++) {
    memset(shared, 0xff, sizeof *shared);
    for (int64_t worker = 0; worker < workers; worker++)
      if (fork() == 0) _exit(!draw_share(stored, 17, worker, workers, shared));
    for (int status = 0; wait(&status) > 0;) assert_int_equal(status, 0);
    assert_memory_equal(shared, &alone, sizeof alone);
  }
  munmap(shared, sizeof *shared);
}
