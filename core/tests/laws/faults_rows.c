// Rows of logits and weights: masked, empty, padded, huge and tiny ones.
#include "harness.h"

typedef enum method { TOKENS, WITH_REPLACEMENT, WITHOUT_REPLACEMENT } method;
static const char *const METHOD_NAMES[] = {"categorical", "choice", "choice without replacement"};

// The row holds logits for TOKENS, and otherwise weights.
static void pick(method how, dlrand_key key, DLTensor out, DLTensor row, bool key_per_row) {
  const dlrand_param *tokens = PARAMS(dlrand_tensor(&row), dlrand_real(1));
  const dlrand_param *choice = PARAMS(dlrand_int(row.shape[row.ndim - 1]), dlrand_tensor(&row),
                                      dlrand_int(how == WITH_REPLACEMENT));
  (key_per_row ? draw_by_row : draw)(how == TOKENS ? DLRAND_OP_CATEGORICAL : DLRAND_OP_CHOICE, key,
                                     out, how == TOKENS ? tokens : choice);
}

static double entry(method how, double weight) {
  return how == TOKENS ? log(weight) : weight;
}

// As weights: -1 gives a NaN logit, and all zeros give a row that is all masked.
enum { ROWS = 6, CLASSES = 4 };
static const double MIXED[ROWS][CLASSES] = {{0, 2, 0, 1},  {0, 0, 0, 0},        {1, NAN, 1, 1},
                                            {1, 1, 1, -1}, {INFINITY, 1, 1, 1}, {0, 2, 0, 1}};

static bool is_bad(size_t row) {
  return row > 0 && row < ROWS - 1;
}

static DLTensor mixed_rows(method how, dlrand_type type, bool repaired, uint64_t *data) {
  static const int64_t shape[] = {ROWS, 1, CLASSES};
  double entries[ROWS * CLASSES];
  for (size_t i = 0; i < COUNT(entries); i++)
    entries[i] = entry(how, repaired && is_bad(i / CLASSES) ? 1 : MIXED[i / CLASSES][i % CLASSES]);
  store_values(type, entries, COUNT(entries), data);
  return dlrand_host_tensor(data, type, COUNT(shape), shape);
}

SEEDED_TEST(a_bad_row_is_marked_alone) {
  uint64_t data[ROWS * CLASSES];
  for (size_t t = 0; t < COUNT(FLOATS); t++)
    for (int round = 0; round < 100; round++) {
      const dlrand_key key = fresh_key();
      for (method how = TOKENS; how <= WITHOUT_REPLACEMENT; how++) {
        int32_t picks[2][ROWS][2];
        for (int repaired = 0; repaired < 2; repaired++)
          pick(how, key, TENSOR(picks[repaired], DLRAND_INT32, ROWS, 2),
               mixed_rows(how, FLOATS[t], repaired, data), true);
        for (size_t row = 0; row < ROWS; row++)
          for (size_t k = 0; k < 2; k++) {
            assert_int_equal(picks[0][row][k], is_bad(row) ? -1 : picks[1][row][k]);
            assert_true(is_bad(row) || picks[0][row][k] == 1 || picks[0][row][k] == 3);
          }
      }
      int32_t counts[ROWS][CLASSES];
      const DLTensor weights = mixed_rows(WITH_REPLACEMENT, FLOATS[t], false, data);
      draw(DLRAND_OP_MULTINOMIAL, key, TENSOR(counts, DLRAND_INT32, ROWS, 1, CLASSES),
           PARAMS(dlrand_int(1000000), dlrand_tensor(&weights)));
      for (size_t row = 0; row < ROWS; row++) {
        for (size_t j = 0; j < CLASSES; j++)
          if (is_bad(row) || MIXED[row][j] == 0) assert_int_equal(counts[row][j], -is_bad(row));
        if (!is_bad(row)) assert_int_equal(counts[row][1] + counts[row][3], 1000000);
      }
    }
}

SEEDED_TEST(zero_weights_are_never_picked) {
  for (size_t t = 0; t < COUNT(FLOATS); t++)
    for (size_t only = 0; only < 4; only++) {
      double weights[4] = {0, -0.0, 0, 0};
      uint64_t data[4];
      int64_t picks[3];
      weights[only] = only % 2 ? value_at(FLOATS[t], 1) : 1;
      store_values(FLOATS[t], weights, 4, data);
      const DLTensor out = TENSOR(picks, DLRAND_INT64, 3), row = TENSOR(data, FLOATS[t], 4);
      pick(WITHOUT_REPLACEMENT, fresh_key(), out, row, false);
      assert_true(picks[0] == (int64_t)only && picks[1] == -1 && picks[2] == -1);
      pick(WITH_REPLACEMENT, fresh_key(), out, row, false);
      for (size_t i = 0; i < COUNT(picks); i++) assert_int_equal(picks[i], only);
    }
}

// A padded vocabulary, or a longer request, must not change the tokens that there were.
SEEDED_TEST(padding_and_the_number_of_draws_change_no_pick) {
  enum { USED = 1001, PADDED = 70000, DRAWS = 1000 };
  static double entries[PADDED];
  static uint64_t data[PADDED];
  const int64_t lengths[] = {USED, USED + 1, 1024, PADDED}, counts[] = {1, 2, 17, DRAWS};
  for (size_t t = 0; t < COUNT(FLOATS); t++)
    for (method how = TOKENS; how <= WITHOUT_REPLACEMENT; how++) {
      for (size_t j = 0; j < PADDED; j++)
        entries[j] = entry(how, j < USED ? (double)(j % 7 + 1) : 0);
      store_values(FLOATS[t], entries, PADDED, data);
      const dlrand_key key = fresh_key();
      int32_t first[DRAWS], again[DRAWS];
      pick(how, key, TENSOR(first, DLRAND_INT32, DRAWS), TENSOR(data, FLOATS[t], USED), false);
      for (size_t i = 0; i < COUNT(lengths); i++)
        for (size_t k = 0; k < COUNT(counts); k++) {
          memset(again, 0xff, sizeof again);
          pick(how, key, TENSOR(again, DLRAND_INT32, counts[k]),
               TENSOR(data, FLOATS[t], lengths[i]), false);
          assert_memory_equal(again, first, (size_t)counts[k] * sizeof *first);
        }
    }
}

// The sum of the weights, or the difference of the logits, overflows the dtype.
SEEDED_TEST(rows_may_span_their_dtype) {
  static int32_t picks[CHUNK];
  for (size_t t = 0; t < COUNT(FLOATS); t++)
    for (method how = TOKENS; how <= WITHOUT_REPLACEMENT; how++) {
      const double big = value_at(FLOATS[t], largest_ordinal(FLOATS[t]));
      const double least = how == TOKENS ? -big : value_at(FLOATS[t], 1);
      uint64_t data[4], counts[4] = {0};
      store_values(FLOATS[t], (double[]){big, least, big, big}, 4, data);
      pick(how, fresh_key(), TENSOR(picks, DLRAND_INT32, CHUNK), TENSOR(data, FLOATS[t], 4), true);
      for (size_t i = 0; i < CHUNK; i++) {
        assert_in_range(picks[i], 0, 3);
        counts[picks[i]]++;
      }
      judge_table(counts, (double[]){1, 0, 1, 1}, 4);
      expect_lawful("%s over all of %s", METHOD_NAMES[how], dlrand_type_name(FLOATS[t]));
    }
}
