// Rows so long that a float32 sum stops growing, and a float32 fraction skips classes.
#include "harness.h"

// A class's cell is its sixteenth of the row and its low two bits. The weight depends on the cell.
enum { PARTS = 16, CELLS = PARTS * 4, MOST_DRAWS = 1 << 22 };

static size_t cell_of(int64_t j, int bits) {
  return (size_t)(j >> (bits - 4) << 2 | (j & 3));
}

static double weight_of(size_t cell) {
  return cell == 5 ? 0 : (double)(1 + cell % 3);
}

// A row of 2^bits entries in bfloat16. `weights` gets what each cell's classes really weigh.
static uint16_t *make_row(int bits, bool as_logits, double *weights) {
  uint16_t entries[CELLS];
  for (size_t cell = 0; cell < CELLS; cell++) {
    const double entry =
        rounded(DLRAND_BFLOAT16, as_logits ? log(weight_of(cell)) : weight_of(cell));
    store_values(DLRAND_BFLOAT16, &entry, 1, &entries[cell]);
    weights[cell] = as_logits ? exp(entry) : entry;
  }
  uint16_t *row = test_malloc(sizeof *row << bits);
  for (int64_t j = 0; j < INT64_C(1) << bits; j++) row[j] = entries[cell_of(j, bits)];
  return row;
}

// Without replacement the picks are so few that their cells are as good as independent.
static void judge_long_row(uint32_t op, int bits, bool replace, int64_t mask, size_t samples) {
  double weights[CELLS];
  uint64_t counts[CELLS] = {0};
  uint16_t *entries = make_row(bits, op == DLRAND_OP_CATEGORICAL, weights);
  const DLTensor row = TENSOR(entries, DLRAND_BFLOAT16, INT64_C(1) << bits);
  const int64_t draws = samples < MOST_DRAWS ? (int64_t)samples : MOST_DRAWS;
  int32_t *picks = test_malloc((size_t)draws * sizeof *picks);
  for (size_t done = 0; done < samples; done += (size_t)draws) {
    draw(op, fresh_key(), TENSOR(picks, DLRAND_INT32, draws),
         op == DLRAND_OP_CATEGORICAL
             ? PARAMS(dlrand_tensor(&row), dlrand_real(1))
             : PARAMS(dlrand_int(INT64_C(1) << bits), dlrand_tensor(&row), dlrand_int(replace)));
    for (int64_t i = 0; i < draws; i++) {
      assert_in_range(picks[i], 0, (INT64_C(1) << bits) - 1);
      counts[cell_of(picks[i] & mask, bits)]++;
    }
  }
  test_free(picks);
  test_free(entries);
  judge_table(counts, weights, CELLS);
}

SEEDED_TEST(many_classes_keep_their_shares) {
  const size_t samples = EDGE_SAMPLES / 4 * effort;
  judge_long_row(DLRAND_OP_CATEGORICAL, 26, true, -1, samples);
  expect_lawful("categorical of 2^26");
  judge_long_row(DLRAND_OP_CHOICE, 26, true, -1, samples);
  expect_lawful("choice of 2^26");
  judge_long_row(DLRAND_OP_CHOICE, 25, false, -1, CHUNK);
  expect_lawful("choice of 2^25 without replacement");
}

SEEDED_TEST(multinomial_over_many_classes) {
  enum { BITS = 20 };
  double weights[CELLS];
  uint64_t counts[CELLS] = {0}, total = 0;
  uint16_t *entries = make_row(BITS, false, weights);
  int64_t *drawn = test_malloc(sizeof *drawn << BITS);
  const DLTensor row = TENSOR(entries, DLRAND_BFLOAT16, 1 << BITS);
  draw(DLRAND_OP_MULTINOMIAL, fresh_key(), TENSOR(drawn, DLRAND_INT64, 1 << BITS),
       PARAMS(dlrand_int(1000000000), dlrand_tensor(&row)));
  for (int64_t j = 0; j < 1 << BITS; j++) {
    counts[cell_of(j, BITS)] += (uint64_t)drawn[j];
    total += (uint64_t)drawn[j];
  }
  test_free(drawn);
  test_free(entries);
  assert_int_equal(total, 1000000000);
  judge_table(counts, weights, CELLS);
  expect_lawful("multinomial of 2^20");
}

SEEDED_TEST(skewed_long_rows) {
  judge_long_row(DLRAND_OP_CATEGORICAL, 16, true, -2, CHUNK);
  expect_caught("categorical that skips every other class");
}
