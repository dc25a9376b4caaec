// categorical, and the four methods of choice.
#include "harness.h"

enum { MOST_CLASSES = 1000 };

typedef struct softmax {
  const double *logits;
  int64_t classes;
  dlrand_type type;
  double temperature;
} softmax;

static void judge_categorical(softmax s, double drawn_temperature, bool key_per_row,
                              size_t samples) {
  static uint64_t data[MOST_CLASSES];
  static int32_t tokens[CHUNK];
  double weights[MOST_CLASSES], greatest = -INFINITY;
  uint64_t counts[MOST_CLASSES] = {0};
  store_values(s.type, s.logits, (size_t)s.classes, data);
  load_values(s.type, data, (size_t)s.classes, weights);
  for (int64_t j = 0; j < s.classes; j++) greatest = fmax(greatest, weights[j]);
  for (int64_t j = 0; j < s.classes; j++)
    weights[j] = weights[j] == greatest ? 1 : exp((weights[j] - greatest) / s.temperature);
  const DLTensor logits = TENSOR(data, s.type, s.classes),
                 out = TENSOR(tokens, DLRAND_INT32, CHUNK);
  for (size_t done = 0; done < samples; done += CHUNK) {
    (key_per_row ? draw_by_row
                 : draw)(DLRAND_OP_CATEGORICAL, fresh_key(), out,
                         PARAMS(dlrand_tensor(&logits), dlrand_real(drawn_temperature)));
    for (size_t i = 0; i < CHUNK; i++) {
      assert_in_range(tokens[i], 0, s.classes - 1);
      counts[tokens[i]]++;
    }
  }
  judge_table(counts, weights, (size_t)s.classes);
}

static const double LOGITS[] = {0.3, -1, 2, -INFINITY, 2, -7, 1.1, -12};

SEEDED_TEST(categorical_follows_the_softmax) {
  const double temperatures[] = {0, 1e-30, 0.3, 1, 5, 1e30};
  for (size_t t = 0; t < COUNT(FLOATS); t++) {
    for (size_t i = 0; i < COUNT(temperatures); i++) {
      const softmax s = {LOGITS, COUNT(LOGITS), FLOATS[t], temperatures[i]};
      const bool key_per_row = (i + t) % 2;
      const bool central = t == 0 && s.temperature == 1;
      judge_categorical(s, s.temperature, key_per_row,
                        (central ? CENTRAL_SAMPLES : EDGE_SAMPLES / 4) * effort);
      expect_lawful("categorical at %g, %s", s.temperature, dlrand_type_name(s.type));
    }
    // Zipf's law in a scrambled order, far from 0.
    double zipf[MOST_CLASSES];
    for (size_t j = 0; j < MOST_CLASSES; j++) zipf[j] = 100 - log((double)(j * 37 % 1000 + 1));
    judge_categorical((softmax){zipf, MOST_CLASSES, FLOATS[t], 0.8}, 0.8, false,
                      EDGE_SAMPLES * effort);
    expect_lawful("categorical of 1000, %s", dlrand_type_name(FLOATS[t]));
  }
}

// `weights` is NULL for none.
typedef struct urn {
  const double *weights;
  int64_t size;
  dlrand_type type;
  bool replace;
} urn;

enum { MOST_PICKS = 3, MOST_SEQUENCES = 40 * 40, CENTRAL_SEQUENCES = CENTRAL_SAMPLES / 2 };

// The probability of a sequence, which is written as a number in base `size`, first pick lowest.
static double sequence_probability(urn u, int picks, int64_t sequence) {
  double weights[MOST_CLASSES], probability = 1;
  for (int64_t j = 0; j < u.size; j++) weights[j] = u.weights ? rounded(u.type, u.weights[j]) : 1;
  for (int pick = 0; pick < picks; pick++, sequence /= u.size) {
    long double left = 0;
    for (int64_t j = 0; j < u.size; j++) left += weights[j];
    probability *= (double)(weights[sequence % u.size] / left);
    if (!u.replace) weights[sequence % u.size] = 0;
  }
  return probability;
}

static void judge_choice(urn claimed, urn drawn, int picks, void (*skew)(int32_t *sequence),
                         size_t samples) {
  static uint64_t data[MOST_CLASSES];
  static int32_t chosen[CHUNK * MOST_PICKS];
  uint64_t counts[MOST_SEQUENCES] = {0};
  if (drawn.weights) store_values(drawn.type, drawn.weights, (size_t)drawn.size, data);
  const DLTensor p = TENSOR(data, drawn.type, drawn.size);
  for (size_t done = 0; done < samples; done += CHUNK) {
    draw_by_row(DLRAND_OP_CHOICE, fresh_key(), TENSOR(chosen, DLRAND_INT32, CHUNK, picks),
                PARAMS(dlrand_int(drawn.size), drawn.weights ? dlrand_tensor(&p) : dlrand_none(),
                       dlrand_int(drawn.replace)));
    for (int64_t i = 0; i < CHUNK; i++) {
      int32_t *row = chosen + i * picks;
      if (skew) skew(row);
      int64_t sequence = 0;
      for (int pick = picks; pick-- > 0;) {
        assert_in_range(row[pick], 0, claimed.size - 1);
        sequence = sequence * claimed.size + row[pick];
      }
      counts[sequence]++;
    }
  }
  double probabilities[MOST_SEQUENCES];
  const size_t sequences = (size_t)pow((double)claimed.size, picks);
  for (size_t i = 0; i < sequences; i++)
    probabilities[i] = sequence_probability(claimed, picks, (int64_t)i);
  judge_table(counts, probabilities, sequences);
  // The first pick alone has fewer cells, and so more power against a wrong weight.
  const size_t size = (size_t)claimed.size;
  for (size_t i = size; i < sequences; i++) {
    counts[i % size] += counts[i];
    probabilities[i % size] += probabilities[i];
  }
  judge_table(counts, probabilities, size);
}

static const double WEIGHTS[] = {1, 5, 0, 0.25, 2.5, 0.01};

SEEDED_TEST(choice_is_successive_sampling) {
  const double tiny[] = {1e-320, 3e-320, 2e-320}, spread[] = {1e300, 1, 2, 1e-300, 3e-300};
  double ramp[40];
  for (size_t j = 0; j < COUNT(ramp); j++) ramp[j] = (double)j + 1;
  const urn urns[] = {{NULL, 5, DLRAND_FLOAT32, false},    {NULL, 32, DLRAND_FLOAT32, false},
                      {NULL, 33, DLRAND_FLOAT32, false},   {WEIGHTS, 6, DLRAND_FLOAT32, false},
                      {WEIGHTS, 6, DLRAND_FLOAT64, false}, {WEIGHTS, 6, DLRAND_BFLOAT16, false},
                      {tiny, 3, DLRAND_FLOAT64, false},    {spread, 5, DLRAND_FLOAT64, false},
                      {ramp, 40, DLRAND_FLOAT16, false}};
  for (size_t i = 0; i < 2 * COUNT(urns); i++) {
    urn u = urns[i / 2];
    u.replace = i % 2;
    const bool central = u.weights == WEIGHTS && u.type == DLRAND_FLOAT32;
    judge_choice(u, u, u.size > 6 ? 2 : 3, NULL,
                 (central ? CENTRAL_SEQUENCES : EDGE_SAMPLES / 2) * effort);
    expect_lawful("choice of %d, %s weights, replace %d", (int)u.size,
                  u.weights ? dlrand_type_name(u.type) : "no", u.replace);
  }
}

// As if a repeated pick moved on to the next class, instead of being drawn again.
static void step_past_a_repeat(int32_t *sequence) {
  if (sequence[1] == sequence[0]) sequence[1] = (sequence[1] + 1) % 33;
}

static void sort_the_later_picks(int32_t *sequence) {
  const int32_t second = sequence[1], third = sequence[2];
  sequence[1] = second < third ? second : third;
  sequence[2] = second < third ? third : second;
}

SEEDED_TEST(skewed_selection) {
  judge_categorical((softmax){LOGITS, COUNT(LOGITS), DLRAND_FLOAT32, 1}, 1.01, true,
                    CENTRAL_SAMPLES);
  expect_caught("categorical with a temperature 1% off");
  const double heavier[] = {1, 5.1, 0, 0.25, 2.5, 0.01}, floored[] = {1, 5, 1e-4, 0.25, 2.5, 0.01};
  for (int replace = 0; replace < 2; replace++) {
    const urn right = {WEIGHTS, 6, DLRAND_FLOAT32, replace};
    judge_choice(right, (urn){heavier, 6, DLRAND_FLOAT32, replace}, 3, NULL, CENTRAL_SEQUENCES);
    expect_caught("choice with a weight 2% off");
    judge_choice(right, (urn){floored, 6, DLRAND_FLOAT32, replace}, 3, NULL, CENTRAL_SEQUENCES);
    expect_caught("choice with 0.0001 for a weight of 0");
  }
  const urn weighted = {WEIGHTS, 6, DLRAND_FLOAT32, false};
  judge_choice(weighted, weighted, 3, sort_the_later_picks, CHUNK);
  expect_caught("choice of the right set in the wrong order");
  judge_choice((urn){NULL, 33, DLRAND_FLOAT32, false}, (urn){NULL, 33, DLRAND_FLOAT32, true}, 2,
               step_past_a_repeat, EDGE_SAMPLES / 2);
  expect_caught("choice that steps past a repeat");
}
