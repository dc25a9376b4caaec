// Shapes so small that the gammas behind a value underflow.
#include "law.h"

enum { MOST_EDGES = 6 };

// For dirichlet it is the first of two components, as in its law.
static void draw_values(sampler s, double *values) {
  static uint64_t data[2 * CHUNK];
  if (s.op != DLRAND_OP_DIRICHLET) {
    draw_chunk(s, fresh_key(), values);
    return;
  }
  const DLTensor alpha = TENSOR(s.params, DLRAND_FLOAT64, 2);
  DLTensor out = TENSOR(data, s.type, CHUNK, 2);
  out.strides = LIST(1, CHUNK);
  draw(s.op, fresh_key(), out, PARAMS(dlrand_tensor(&alpha)));
  load_values(s.type, data, CHUNK, values);
}

// The cells end at these ordinals, and one more has the rest.
static void expect_shares(sampler s, const int64_t *ordinals, size_t count, size_t samples) {
  static double values[CHUNK];
  const law l = law_of(s);
  uint64_t counts[MOST_EDGES + 1] = {0};
  double edges[MOST_EDGES], shares[MOST_EDGES + 1], below = 0;
  for (size_t j = 0; j < count; j++) {
    edges[j] = value_at(s.type, ordinals[j]);
    shares[j] = fmax(0, law_tail(&l, ordinals[j], true) - below);
    below += shares[j];
  }
  shares[count] = law_tail(&l, ordinals[count - 1], false);
  bool positive = true;
  for (size_t done = 0; done < samples; done += CHUNK) {
    draw_values(s, values);
    for (size_t i = 0; i < CHUNK; i++) {
      size_t cell = 0;
      for (size_t j = 0; j < count; j++) cell += values[i] > edges[j];
      counts[cell]++;
      positive &= values[i] > 0;
    }
  }
  judge_fact("the support", positive);
  judge_table(counts, shares, count + 1);
  expect_lawful("%s", sampler_text(s).text);
}

// A ratio of two underflows must not become 0.5 or NaN. At 0.001 the middle has 0.04%.
SEEDED_TEST(tiny_shapes_avoid_the_middle) {
  const double shapes[] = {1e-3, 1e-5, 0x1p-60};
  for (size_t i = 0; i < COUNT(shapes); i++)
    for (size_t t = 0; t < COUNT(FLOATS); t++) {
      const dlrand_type type = FLOATS[t];
      const int64_t middle[] = {ordinal_of(type, 0.4, floor), ordinal_of(type, 0.6, floor)};
      expect_shares(SAMPLER(BETA, type, shapes[i], shapes[i]), middle, 2, EDGE_SAMPLES);
      expect_shares(SAMPLER(DIRICHLET, type, shapes[i], shapes[i]), middle, 2, EDGE_SAMPLES);
    }
}

// A factor that underflows before the last product takes values away from the least subnormals.
SEEDED_TEST(tiny_shapes_fill_the_least_values) {
  const int64_t least[MOST_EDGES] = {1, 3, 7, 15, 63, 1023};
  for (size_t t = 0; t < 2; t++) {
    const dlrand_type type = FLOATS[t];
    const double shape = -1 / log(value_at(type, 1)); // It puts the most mass there.
    const sampler cases[] = {CASE(GAMMA, shape, 1000), CASE(CHISQUARE, 2 * shape),
                             CASE(BETA, shape, 0.05), CASE(DIRICHLET, shape, 0.05)};
    for (size_t i = 0; i < COUNT(cases); i++)
      expect_shares(in_type(cases[i], type), least, MOST_EDGES,
                    (t ? 8U : 2U) * (size_t)CENTRAL_SAMPLES);
  }
}
