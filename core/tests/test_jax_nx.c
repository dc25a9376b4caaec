// threefry, xla and nx against outputs recorded from JAX and Nx. The only differences allowed are
// those that docs/reference/generators.md lists, and each kind is counted.
#include <dlrand/threefry.h>

#include "recordings.h"

#include "conformance/vectors/sha256.h"

enum { MOST_VALUES = 4096 };

typedef struct recording {
  const json_t *given; // Its parameters.
  const dlrand_op_info *op;
  dlrand_key key;
  uint32_t key_words[64];
  int64_t key_shape[MOST_AXES], shape[MOST_AXES], operand_shape[MOST_AXES];
  int batch_rank;
  DLTensor keys, out, operand;
  dlrand_param params[DLRAND_MAX_PARAMS];
  uint32_t flags;
  uint64_t operand_data[MOST_VALUES];
  uint8_t expected[8 * MOST_VALUES], actual[8 * MOST_VALUES];
} recording;

typedef struct tally {
  int exact, near, refused;
} tally;

static void read_words(const json_t *list, uint32_t *words) {
  for (size_t i = 0; i < json_array_size(list); i++)
    words[i] = (uint32_t)strtoul(json_string_value(json_array_get(list, i)), NULL, 16);
}

static dlrand_param read_scalar(const json_t *value, double fallback) {
  const char *text = json_string_value(value);
  if (text)
    return *text == '-' ? dlrand_int(strtoll(text, NULL, 10))
                        : dlrand_uint(strtoull(text, NULL, 10));
  return json_is_integer(value) ? dlrand_int(json_integer_value(value))
                                : dlrand_real(value ? json_real_value(value) : fallback);
}

static dlrand_param make_operand(recording *made, dlrand_type type, int rank,
                                 const int64_t *shape) {
  memmove(made->operand_shape, shape, (size_t)rank * sizeof *shape);
  made->operand = dlrand_host_tensor(made->operand_data, type, rank, made->operand_shape);
  return dlrand_tensor(&made->operand);
}

static dlrand_param read_row(recording *made, const json_t *list) {
  if (!list) return dlrand_none();
  for (size_t i = 0; i < json_array_size(list); i++)
    memcpy((char *)made->operand_data + 4 * i,
           &(float){(float)json_real_value(json_array_get(list, i))}, 4);
  return make_operand(made, DLRAND_FLOAT32, 1, LIST((int64_t)json_array_size(list)));
}

static void read_selection(recording *made) {
  const json_t *given = made->given;
  dlrand_param *params = made->params;
  switch (made->op->op) {
    case DLRAND_OP_PERMUTATION: params[0] = dlrand_int(made->shape[0]); break;
    case DLRAND_OP_CATEGORICAL:
      params[0] = read_row(made, json_object_get(given, "logits"));
      params[1] = dlrand_int(1);
      break;
    case DLRAND_OP_CHOICE:
      params[0] = read_scalar(json_object_get(given, "n"), 0);
      params[1] = read_row(made, json_object_get(given, "p"));
      params[2] = dlrand_int(json_is_true(json_object_get(given, "replace")));
      break;
    case DLRAND_OP_SHUFFLE:
      for (size_t i = 0; i < MOST_VALUES; i++)
        memcpy((char *)made->operand_data + 4 * i, &(uint32_t){(uint32_t)i}, 4);
      params[0] = make_operand(made, DLRAND_INT32, made->out.ndim, made->shape);
      params[1] = read_scalar(json_object_get(given, "axis"), 0);
      made->flags = json_is_true(json_object_get(given, "independent")) ? DLRAND_INDEPENDENT : 0;
      break;
    default: fail_msg("the test cannot read a recording of %s", made->op->name);
  }
}

static void read_params(recording *made) {
  const json_t *given = made->given, *data = json_object_get(given, "data");
  const bool bounded = json_object_get(given, "minval");
  dlrand_param *params = made->params;
  params[0] = read_scalar(json_object_get(given, bounded ? "minval" : "mean"),
                          made->op->op == DLRAND_OP_EXPONENTIAL);
  params[1] = read_scalar(json_object_get(given, bounded ? "maxval" : "stddev"), 1);
  if (made->op->family == DLRAND_FAMILY_ROW_OP) read_selection(made);
  if (made->op->op == DLRAND_OP_KEY) {
    params[0] = read_scalar(json_object_get(given, "seed"), 0);
    if (made->key.generator[0] == 't' && !json_is_true(json_object_get(given, "x64")))
      params[0].value.u64 &= UINT32_MAX;
  }
  if (made->op->op == DLRAND_OP_BERNOULLI) {
    params[0] = read_scalar(json_object_get(given, "p"), 0);
    made->operand_data[0] = params[0].value.u64;
    if (type_named(text_of(given, "p_dtype")) == DLRAND_FLOAT64)
      params[0] = make_operand(made, DLRAND_FLOAT64, 0, made->shape);
  }
  if (data) params[0] = read_scalar(json_is_array(data) ? json_array_get(data, 0) : data, 0);
  if (json_array_size(data) < 2) return;
  for (size_t i = 0; i < json_array_size(data); i++)
    made->operand_data[i] = read_scalar(json_array_get(data, i), 0).value.u64;
  params[0] = make_operand(made, DLRAND_INT64, made->out.ndim - 1, made->shape);
}

static void read_recording(const json_t *source, recording *made) {
  static const dlrand_key threefry = DLRAND_THREEFRY_ZERO_KEY, nx = DLRAND_NX_ZERO_KEY,
                          xla = DLRAND_XLA_ZERO_KEY;
  memset(made, 0, sizeof *made);
  const char *generator = text_of(source, "impl"),
             *name = *generator == 'x' ? "bits" : text_of(source, "op");
  made->key = *generator == 't' ? threefry : *generator == 'n' ? nx : xla;
  for (made->op = dlrand_describe_op(1);
       strncmp(made->op->name, name, strlen(made->op->name)) != 0;)
    made->op++;
  made->given = json_object_get(source, "params");
  read_words(json_object_get(source, "key"), made->key_words);
  made->batch_rank = read_list(json_object_get(source, "key_shape"), made->key_shape);
  made->key_shape[made->batch_rank] = made->key.word_count;
  made->keys =
      dlrand_host_tensor(made->key_words, DLRAND_UINT32, made->batch_rank + 1, made->key_shape);
  memcpy(made->shape, made->key_shape, sizeof made->shape);
  const int rank = made->batch_rank +
                   read_list(json_object_get(source, "shape"), made->shape + made->batch_rank);
  made->shape[rank] = 2;
  made->out = dlrand_host_tensor(made->actual, type_named(text_of(source, "dtype")),
                                 rank + made->op->event_rank, made->shape);
  assert_int_equal(read_output(source, made->expected, sizeof made->expected),
                   dlrand_element_count(&made->out) * made->out.dtype.bits / 8);
  read_params(made);
}

// Nx's functions that return a key split theirs, return child 0 and draw from child 1.
static void split_as_nx_does(recording *made) {
  uint32_t next[64];
  read_words(json_object_get(made->given, "next_key"), next);
  for (size_t i = 0; i < dlrand_element_count(&made->keys); i += 2) {
    dlrand_key children[2] = {made->key};
    memcpy(children[0].words.u32, made->key_words + i, 8);
    assert_ok(dlrand_split(context, children, 2, children, &error));
    assert_memory_equal(children[0].words.u32, next + i, 8);
    memcpy(made->key_words + i, children[1].words.u32, 8);
  }
}

static bool is_near(const recording *made) {
  for (size_t i = 0; i < dlrand_element_count(&made->out); i++) {
    const double ours = dlrand_load_real(made->actual + 8 * i, made->out.dtype),
                 theirs = dlrand_load_real(made->expected + 8 * i, made->out.dtype);
    if (!(fabs(ours - theirs) <= 1e-14 * fmax(1, fabs(theirs)))) return false;
  }
  return true;
}

static void check_recording(const json_t *source, tally *counts) {
  static recording made;
  read_recording(source, &made);
  const uint32_t op = made.op->op;
  if (json_object_get(made.given, "next_key") && made.op->family != DLRAND_FAMILY_ROW_OP)
    split_as_nx_does(&made);
  const json_t *next_state = json_object_get(made.given, "next_state");
  const DLTensor words = TENSOR(made.key_words, DLRAND_UINT8, DLRAND_XLA_STATE_BYTES);
  const dlrand_status status =
      dlrand_draw(context, op, &made.key, &made.out, made.params, made.op->param_count,
                  OPTIONS(.flags = made.flags,
                          .check_flags = DLRAND_NO_CHECK, // Some bounds are reversed.

                          .key_batch = op == DLRAND_OP_KEY || next_state ? NULL : &made.keys,
                          .state = next_state ? &words : NULL),
                  &error);
  if (made.key.generator[0] == 't' && op == DLRAND_OP_CHOICE && json_object_get(made.given, "p")) {
    assert_int_equal(status, DLRAND_UNSUPPORTED);
    assert_contains(error.message, "threefry has no choice with weights");
    counts->refused++;
    return;
  }
  assert_ok(status);
  if (next_state) {
    uint32_t next[4];
    read_words(next_state, next);
    assert_memory_equal(made.key_words, next, sizeof next);
  }
  const bool takes_log =
      op == DLRAND_OP_NORMAL || op == DLRAND_OP_GUMBEL || op == DLRAND_OP_EXPONENTIAL;
  if (memcmp(made.actual, made.expected, sizeof made.actual) == 0)
    counts->exact++;
  else if (takes_log && made.out.dtype.bits == 64 && is_near(&made))
    counts->near++;
  else
    fail_msg("differs: %.300s", json_dumps(source, JSON_COMPACT));
}

static tally check_file(const char *path) {
  json_t *file = json_load_file(path, 0, NULL);
  assert_non_null(file);
  const json_t *cases = json_object_get(file, "cases");
  tally counts = {0};
  for (size_t i = 0; i < json_array_size(cases); i++)
    check_recording(json_array_get(cases, i), &counts);
  json_decref(file);
  print_message("%d exact, %d float64 within 1e-14, %d refused\n", counts.exact, counts.near,
                counts.refused);
  return counts;
}

TEST(jax_and_xla_are_reproduced) {
  const tally counts = check_file(VECTORS "/jax-0.10.2.json");
  assert_int_equal(counts.exact + counts.near, 94);
  assert_int_equal(counts.refused, 2);
}

TEST(nx_is_reproduced) {
  const tally counts = check_file(VECTORS "/nx-0.13.1.json");
  assert_int_equal(counts.exact + counts.near, 117);
}

// The digest is of JAX 0.10.2's float32 normals, in order of their units.
TEST(every_float32_normal_is_jaxs) {
  static float normals[1 << 23];
  const dlrand_rounding to = {DLRAND_FORMAT_F32, false};
  for (uint32_t i = 0; i < COUNT(normals); i++) {
    const float u = dlrand_signed_unit32(dlrand_top_unit32(i << 9, to), to);
    normals[i] = dlrand_apply_params32(DLRAND_OP_NORMAL,
                                       dlrand_jax_normal32(u, dlrand_jax_depth32(u), to), 0, 1, to);
  }
  const sha256_digest digest = sha256((const unsigned char *)normals, sizeof normals);
  assert_string_equal(digest.hex,
                      "9ffa4612027d27822ae3dddd2a30a923607e79184747632c3aa9e72ff0c27bc4");
}

// Nx takes the C library's log, so ours must round alike for every unit of every narrow type.
TEST(nxs_narrow_types_do_not_depend_on_the_logarithm) {
  for (dlrand_format format = DLRAND_FORMAT_F32; format <= DLRAND_FORMAT_BF16; format++) {
    const dlrand_rounding to = {format, true};
    const uint32_t units = 1U << (dlrand_precision(format) - 1);
    for (uint32_t i = 0; i < units; i++) {
      const float unit = (float)i / (float)units;
      const double u = dlrand_signed_unit32(unit, to), t = -log((1 - u) * (1 + u));
      const double theirs = (t < 5 ? dlrand_nx_middle(t - 2.5) : dlrand_nx_tail(sqrt(t) - 3)) * u;
      assert_true((float)dlrand_nx_erfinv(u) == (float)theirs);
      double x = dlrand_spread_unit32(unit, dlrand_least_normal32(format), 1, to);
      for (int twice = 0; twice < 2; twice++) {
        assert_true((float)dlrand_log64(x) == (float)log(x));
        x = -dlrand_round_as32((float)log(x), to);
      }
    }
  }
}

TEST(what_an_original_lacks_is_refused_by_name) {
  float values[4];
  const DLTensor out = TENSOR(values, DLRAND_FLOAT32, 4), words = TENSOR(values, DLRAND_UINT32, 4);
  dlrand_key threefry, nx, xla;
  assert_ok(dlrand_make_key(context, "threefry", 1, &threefry, &error));
  assert_ok(dlrand_make_key(context, "nx", 1, &nx, &error));
  assert_ok(dlrand_make_key(context, "xla", 1, &xla, &error));
  assert_fails(dlrand_gamma(context, &threefry, &out, dlrand_real(1), dlrand_real(1), NULL, &error),
               DLRAND_UNSUPPORTED, "threefry has no gamma");
  assert_fails(dlrand_bits(context, &nx, &words, NULL, &error), DLRAND_UNSUPPORTED,
               "nx has no bits");
  assert_fails(dlrand_split(context, &xla, 1, &xla, &error), DLRAND_UNSUPPORTED,
               "xla has no split");
  assert_invalid(dlrand_fold_in(context, &threefry, 1ULL << 32, &threefry, &error),
                 "0 to 2^32 - 1");
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
