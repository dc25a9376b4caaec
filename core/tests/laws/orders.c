// Whole permutations, one for each key.
#include "harness.h"

#include <Rmath.h>
#include <stdlib.h>

enum { ROWS = 1 << 10, LONGEST = 256, LONGEST_PAIRED = 65, PAIRS = 4 };

// Fills ROWS orders of n.
typedef void order_source(int64_t n, int32_t *orders);

static void by_permutation(int64_t n, int32_t *orders) {
  draw_by_row(DLRAND_OP_PERMUTATION, fresh_key(), TENSOR(orders, DLRAND_INT32, ROWS, n),
              PARAMS(dlrand_int(n)));
}

static void by_shuffle(int64_t n, int32_t *orders) {
  int32_t sorted[LONGEST];
  for (int32_t i = 0; i < n; i++) sorted[i] = i;
  const DLTensor x = TENSOR(sorted, DLRAND_INT32, 1, n);
  draw_by_row(DLRAND_OP_SHUFFLE, fresh_key(), TENSOR(orders, DLRAND_INT32, ROWS, n),
              PARAMS(dlrand_tensor(&x), dlrand_int(-1)));
}

static void by_choice(int64_t n, int32_t *orders) {
  draw_by_row(DLRAND_OP_CHOICE, fresh_key(), TENSOR(orders, DLRAND_INT32, ROWS, n),
              PARAMS(dlrand_int(n), dlrand_none(), dlrand_int(false)));
}

// It fails the test unless the order is a bijection.
static bool is_odd(const int32_t *order, int64_t n) {
  bool seen[LONGEST] = {false}, odd = false;
  for (int32_t start = 0; start < n; start++) {
    if (seen[start]) continue;
    seen[start] = true;
    for (int32_t at = order[start]; at != start; at = order[at]) {
      if (at < 0 || at >= n || seen[at]) {
        fail_msg("an order of %d is no bijection", (int)n);
        break;
      }
      seen[at] = true;
      odd = !odd;
    }
  }
  return odd;
}

// The next of a source's orders. Each run of calls must start from row 0.
static const int32_t *next_order(order_source *source, int64_t n, size_t row) {
  static int32_t orders[ROWS * LONGEST];
  if (row % ROWS == 0) source(n, orders);
  return orders + row % ROWS * (size_t)n;
}

static void judge_parity(order_source *source, int64_t n, size_t samples) {
  uint64_t odd = 0;
  for (size_t row = 0; row < samples; row++) odd += is_odd(next_order(source, n, row), n);
  judge("the parity", binomial_p_value(odd, samples, 0.5));
}

// For n up to 6. An order's cell is its Lehmer code.
static void judge_all_orders(order_source *source, int64_t n, size_t samples) {
  uint64_t counts[720] = {0};
  double even[COUNT(counts)];
  for (size_t i = 0; i < COUNT(even); i++) even[i] = 1;
  for (size_t row = 0; row < samples; row++) {
    const int32_t *order = next_order(source, n, row);
    int64_t cell = 0;
    for (int64_t i = 0; i < n; i++) {
      cell *= n - i;
      for (int64_t j = i + 1; j < n; j++) cell += order[j] < order[i];
    }
    counts[cell]++;
  }
  judge_table(counts, even, (size_t)gammafn((double)n + 1));
}

// Both margins of this table are fixed, which gives Pearson's statistic its factor and its freedom.
static void judge_places(const uint64_t *counts, int64_t n, size_t samples) {
  const double size = (double)n, expected = (double)samples / size;
  double statistic = 0, least = 1;
  for (int64_t i = 0; i < n * n; i++) {
    statistic += pow((double)counts[i] - expected, 2) / expected;
    least = fmin(least, binomial_p_value(counts[i], samples, 1 / size));
  }
  judge("values by place", pchisq(statistic * (size - 1) / size, pow(size - 1, 2), false, false));
  judge("one value in one place", least * size * size);
}

// A Feistel network with too few rounds shows first in the XOR of two values.
static void judge_pairs(const uint64_t *counts, int64_t n) {
  static double weights[LONGEST_PAIRED * LONGEST_PAIRED];
  uint64_t xor_counts[LONGEST] = {0};
  double xor_weights[LONGEST] = {0};
  for (int64_t i = 0; i < n * n; i++) {
    weights[i] = i / n != i % n;
    xor_counts[(i / n) ^ (i % n)] += counts[i];
    xor_weights[(i / n) ^ (i % n)] += weights[i];
  }
  judge_table(counts, weights, (size_t)(n * n));
  judge_table(xor_counts, xor_weights, LONGEST);
}

static void judge_first_and_second_order(order_source *source, int64_t n, size_t samples) {
  static uint64_t places[LONGEST_PAIRED * LONGEST_PAIRED], pairs[PAIRS][COUNT(places)];
  memset(places, 0, sizeof places);
  memset(pairs, 0, sizeof pairs);
  // Places that differ in the network's low half, in its high half, and in both.
  const int64_t paired[PAIRS][2] = {{0, 1}, {2, 10}, {3, 28}, {n - 2, n - 1}};
  for (size_t row = 0; row < samples; row++) {
    const int32_t *order = next_order(source, n, row);
    bool inside = true;
    for (int64_t i = 0; i < n; i++) inside &= order[i] >= 0 && order[i] < n;
    assert_true(inside);
    for (int64_t i = 0; i < n; i++) places[i * n + order[i]]++;
    for (size_t k = 0; k < PAIRS; k++) pairs[k][order[paired[k][0]] * n + order[paired[k][1]]]++;
  }
  judge_places(places, n, samples);
  for (size_t k = 0; k < PAIRS; k++) judge_pairs(pairs[k], n);
}

static const struct {
  order_source *source;
  const char *name;
} SOURCES[] = {{by_permutation, "permutation"}, {by_shuffle, "shuffle"}, {by_choice, "choice"}};

enum { PARITY_SAMPLES = ROWS, PAIR_SAMPLES = 1 << 16 };

SEEDED_TEST(all_short_orders_are_equally_likely) {
  for (size_t i = 0; i < COUNT(SOURCES); i++)
    for (int64_t n = 3; n <= 6; n++) {
      judge_all_orders(SOURCES[i].source, n, (i ? EDGE_SAMPLES / 4 : EDGE_SAMPLES) * effort);
      expect_lawful("the orders of %s(%d)", SOURCES[i].name, (int)n);
    }
}

SEEDED_TEST(orders_are_bijections_of_either_parity) {
  for (int64_t n = 2; n <= LONGEST; n++) {
    if (n > 70 && llabs(n - 128) > 1 && n < LONGEST - 1) continue;
    const bool power_of_two = (n & (n - 1)) == 0;
    for (size_t i = 0; i < (power_of_two ? COUNT(SOURCES) : 1); i++) {
      judge_parity(SOURCES[i].source, n, PARITY_SAMPLES * effort);
      expect_lawful("the parity of %s(%d)", SOURCES[i].name, (int)n);
    }
  }
}

// The method changes after 32, and the network widens after 64.
SEEDED_TEST(places_and_pairs_are_uniform) {
  const int64_t sizes[] = {31, 32, 33, 47, 64, 65};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    judge_first_and_second_order(by_permutation, sizes[i], PAIR_SAMPLES * effort);
    expect_lawful("places and pairs of permutation(%d)", (int)sizes[i]);
  }
  judge_first_and_second_order(by_shuffle, 33, PAIR_SAMPLES * effort);
  expect_lawful("places and pairs of shuffle(33)");
}

static void swap(int32_t *a, int32_t *b) {
  const int32_t kept = *a;
  *a = *b;
  *b = kept;
}

static void only_even(int64_t n, int32_t *orders) {
  by_permutation(n, orders);
  for (int32_t *order = orders; order < orders + ROWS * n; order += n)
    if (is_odd(order, n)) swap(order, order + 1);
}

static void by_swapping_with_any_place(int64_t n, int32_t *orders) {
  static int32_t partners[ROWS * LONGEST];
  draw(DLRAND_OP_RANDINT, fresh_key(), TENSOR(partners, DLRAND_INT32, ROWS, n),
       PARAMS(dlrand_int(0), dlrand_int(n)));
  for (int64_t i = 0; i < ROWS * n; i++) orders[i] = (int32_t)(i % n);
  for (int64_t i = 0; i < ROWS * n; i++) swap(orders + i, orders + i / n * n + partners[i]);
}

// Every value is still equally likely in every place.
static void sometimes_a_rotation(int64_t n, int32_t *orders) {
  by_permutation(n, orders);
  for (int32_t *order = orders; order < orders + ROWS * n; order += 64 * n)
    for (int64_t i = 1; i < n; i++) order[i] = (int32_t)((order[0] + i) % n);
}

SEEDED_TEST(skewed_orders) {
  judge_parity(only_even, 64, PARITY_SAMPLES);
  expect_caught("only even permutations of 64");
  judge_all_orders(by_swapping_with_any_place, 4, EDGE_SAMPLES);
  expect_caught("swapping each of 4 with any place");
  judge_first_and_second_order(by_swapping_with_any_place, 33, PAIR_SAMPLES);
  expect_caught("swapping each of 33 with any place");
  judge_first_and_second_order(sometimes_a_rotation, 33, PAIR_SAMPLES);
  expect_caught("1 permutation in 64 is a rotation");
}
