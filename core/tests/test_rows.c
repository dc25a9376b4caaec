// The ops over rows through the typed calls: their shards, their scratch and their refusals.
#include "fixture.h"

#include <stdlib.h>

static const dlrand_key KEY = {"philox", 64, 2, {{42}}};

enum { SAMPLES = 50, CLASSES = 7 };
static float row[CLASSES] = {1, 0.5F, 3, 0.1F, 2, 9, 4}, factor[CLASSES * CLASSES];

static void draw_events(uint32_t op, const dlrand_key *key, DLTensor out,
                        const dlrand_options *options) {
  const DLTensor first = TENSOR(row, DLRAND_FLOAT32, CLASSES),
                 second = TENSOR(factor, DLRAND_FLOAT32, CLASSES, CLASSES);
  if (op == DLRAND_OP_DIRICHLET)
    assert_ok(dlrand_dirichlet(context, key, &out, &first, options, &error));
  if (op == DLRAND_OP_MULTIVARIATE_NORMAL)
    assert_ok(dlrand_multivariate_normal(context, key, &out, &first, &second, options, &error));
  if (op == DLRAND_OP_MULTINOMIAL)
    assert_ok(dlrand_multinomial(context, key, &out, dlrand_int(500), &first, options, &error));
}

TEST(a_sample_is_the_same_in_any_shard_layout_or_batch) {
  for (int i = 0; i < CLASSES * CLASSES; i++)
    factor[i] = i % CLASSES > i / CLASSES ? 0 : (float)(i % 5);
  for (uint32_t op = DLRAND_OP_DIRICHLET; op <= DLRAND_OP_MULTINOMIAL; op++) {
    const dlrand_type type = op == DLRAND_OP_MULTINOMIAL ? DLRAND_INT32 : DLRAND_FLOAT32;
    uint32_t whole[SAMPLES][CLASSES], part[2][CLASSES], columns[CLASSES][SAMPLES];
    draw_events(op, &KEY, TENSOR(whole, type, SAMPLES, CLASSES), NULL);
    draw_events(op, &KEY, TENSOR(part, type, 2, CLASSES),
                OPTIONS(.global_shape = LIST(SAMPLES), .offset = LIST(41), .shard_rank = 1));
    assert_memory_equal(part, whole[41], sizeof part);

    DLTensor transposed = TENSOR(columns, type, SAMPLES, CLASSES);
    transposed.strides = LIST(1, SAMPLES);
    draw_events(op, &KEY, transposed, NULL);
    for (int i = 0; i < SAMPLES * CLASSES; i++)
      assert_int_equal(columns[i % CLASSES][i / CLASSES], whole[i / CLASSES][i % CLASSES]);

    uint64_t words[2][2] = {{7, 0}, {42, 0}};
    const DLTensor keys = TENSOR(words, DLRAND_UINT64, 2, 2);
    draw_events(op, NULL, TENSOR(part, type, 2, CLASSES), OPTIONS(.key_batch = &keys));
    assert_memory_equal(part[1], whole[0], sizeof part[1]);
    assert_memory_not_equal(part[0], whole[0], sizeof part[0]);
  }
}

TEST(a_box_of_a_shuffle_is_that_of_the_whole) {
  int32_t x[6][40], whole[6][40], box[2][9], order[40];
  for (int i = 0; i < 6 * 40; i++) x[i / 40][i % 40] = i;
  const DLTensor all = TENSOR(x, DLRAND_INT32, 6, 40), out = TENSOR(whole, DLRAND_INT32, 6, 40);
  const DLTensor indices = TENSOR(order, DLRAND_INT32, 40);
  assert_ok(dlrand_shuffle(context, &KEY, &out, &all, -1, NULL, &error));
  assert_ok(dlrand_permutation(context, &KEY, &indices, dlrand_int(40), NULL, &error));
  for (int i = 0; i < 6 * 40; i++)
    assert_int_equal(whole[i / 40][i % 40], x[i / 40][order[i % 40]]);

  const DLTensor rows = TENSOR(x[3], DLRAND_INT32, 2, 40), window = TENSOR(box, DLRAND_INT32, 2, 9);
  assert_ok(dlrand_shuffle(
      context, &KEY, &window, &rows, 1,
      OPTIONS(.global_shape = LIST(6, 40), .offset = LIST(3, 30), .shard_rank = 2), &error));
  for (int i = 0; i < 2; i++) assert_memory_equal(box[i], &whole[3 + i][30], sizeof box[i]);
  assert_invalid(
      dlrand_shuffle(context, &KEY, &window, &rows, 1,
                     OPTIONS(.global_shape = LIST(6, 80), .offset = LIST(0, 0), .shard_rank = 2),
                     &error),
      "x must be whole");
  assert_invalid(dlrand_shuffle(context, &KEY, &window, &rows, 1,
                                OPTIONS(.flags = DLRAND_INDEPENDENT, .global_shape = LIST(6, 40),
                                        .offset = LIST(0, 0), .shard_rank = 2),
                                &error),
                 "no shards");
}

static void *counted_allocate(void *user, uint64_t bytes) {
  int *budget = user;
  return (*budget)-- > 0 ? malloc(bytes) : NULL;
}

static void counted_release(void *user, void *memory) {
  (void)user;
  free(memory);
}

TEST(scratch_is_allocated_only_if_none_is_given) {
  enum { ITEMS = 5000 };
  static float weights[ITEMS];
  static int32_t lent[ITEMS], own[ITEMS];
  static uint8_t bytes[32 * ITEMS];
  for (int i = 0; i < ITEMS; i++) weights[i] = (float)(1 + i % 9);
  const DLTensor p = TENSOR(weights, DLRAND_FLOAT32, ITEMS);
  const DLTensor first = TENSOR(own, DLRAND_INT32, ITEMS),
                 second = TENSOR(lent, DLRAND_INT32, ITEMS);
  const dlrand_param n = dlrand_int(ITEMS);
  int budget = 100;
  const dlrand_host host = {.size = sizeof host,
                            .user = &budget,
                            .allocate = counted_allocate,
                            .release = counted_release};
  dlrand_context *frugal = NULL;
  assert_ok(
      dlrand_open(&(dlrand_config){.size = sizeof(dlrand_config), .host = &host}, &frugal, &error));
  assert_ok(dlrand_choice(frugal, &KEY, &first, n, &p, false, NULL, &error));

  budget = 0;
  assert_fails(dlrand_choice(frugal, &KEY, &second, n, &p, false, NULL, &error),
               DLRAND_OUT_OF_MEMORY, "cannot allocate");
  uint64_t needed = 0;
  assert_ok(
      dlrand_choice(frugal, &KEY, &second, n, &p, false, OPTIONS(.prepare_only = &needed), &error));
  assert_in_range(needed, 1, sizeof bytes);
  const DLTensor enough = TENSOR(bytes + 1, DLRAND_UINT8, (int64_t)needed),
                 too_little = TENSOR(bytes, DLRAND_UINT8, (int64_t)needed - 1);
  assert_invalid(
      dlrand_choice(frugal, &KEY, &second, n, &p, false, OPTIONS(.scratch = &too_little), &error),
      "at least");
  for (int i = 0; i < ITEMS; i++) assert_int_equal(lent[i], 0);
  assert_ok(
      dlrand_choice(frugal, &KEY, &second, n, &p, false, OPTIONS(.scratch = &enough), &error));
  assert_memory_equal(lent, own, sizeof own);
  dlrand_close(frugal);
}

TEST(refusals_name_their_cause) {
  static float many[300];
  uint64_t memory[64] = {0};
  const DLTensor reals = TENSOR(memory, DLRAND_FLOAT32, 2, 3),
                 small = TENSOR(memory, DLRAND_INT8, 9),
                 halves = TENSOR(memory, DLRAND_BFLOAT16, 7);
  const DLTensor seven = TENSOR(row, DLRAND_FLOAT32, CLASSES),
                 wide = TENSOR(many, DLRAND_FLOAT32, 300);
  const DLTensor three = TENSOR(many, DLRAND_FLOAT32, 3),
                 oblong = TENSOR(many, DLRAND_FLOAT32, 2, 3),
                 none = TENSOR(many, DLRAND_FLOAT32, 0);
  const dlrand_param zero = dlrand_real(0), one = dlrand_real(1);
  assert_invalid(dlrand_gamma(context, &KEY, &reals, dlrand_real(-1), one, NULL, &error),
                 "alpha is -1; for gamma to float32 it must be from 2^-60");
  assert_invalid(dlrand_truncated_normal(context, &KEY, &reals, one, zero, zero, one, NULL, &error),
                 "high is 0");
  assert_invalid(dlrand_truncated_normal(context, &KEY, &halves, dlrand_real(1.001),
                                         dlrand_real(1.002), zero, one, NULL, &error),
                 "finite value of the output's dtype from low to high");
  assert_invalid(dlrand_poisson(context, &KEY, &small, dlrand_real(1000), NULL, &error),
                 "rate is 1000; for poisson to int8");
  assert_invalid(dlrand_dirichlet(context, &KEY, &reals, &seven, NULL, &error),
                 "last axes must be equal");
  assert_invalid(dlrand_dirichlet(context, &KEY, &reals, NULL, NULL, &error), "alpha is NULL");
  assert_invalid(dlrand_multivariate_normal(context, &KEY, &reals, &three, &oblong, NULL, &error),
                 "cholesky has shape (2, 3)");
  assert_invalid(dlrand_categorical(context, &KEY, &small, &wide, one, NULL, &error),
                 "the largest int8 is 127");
  assert_invalid(dlrand_categorical(context, &KEY, &small, &none, one, NULL, &error),
                 "from 1 to 2^27");
  assert_invalid(dlrand_categorical(context, &KEY, &small, &seven, dlrand_real(-1), NULL, &error),
                 "temperature is -1");
  assert_invalid(dlrand_choice(context, &KEY, &small, dlrand_int(8), &seven, true, NULL, &error),
                 "p has 7 weights");
  assert_invalid(dlrand_choice(context, &KEY, &small, dlrand_int(7), &seven, false, NULL, &error),
                 "needs at least 9");
  assert_invalid(dlrand_permutation(context, &KEY, &small, dlrand_int(-1), NULL, &error),
                 "n is -1");
  assert_invalid(dlrand_shuffle(context, &KEY, &reals, &reals, 0, NULL, &error), "x overlaps out");
  assert_invalid(dlrand_shuffle(context, &KEY, &reals, &oblong, 2, NULL, &error), "axis is 2");
  assert_invalid(dlrand_dropout(context, &KEY, &halves, &seven, zero, NULL, &error),
                 "x has dtype float32; this op takes bfloat16");
  for (size_t i = 0; i < COUNT(memory); i++) assert_int_equal(memory[i], 0);
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
