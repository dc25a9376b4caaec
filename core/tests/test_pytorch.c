// dlrand against outputs recorded from torch.func._random. The only differences allowed are those
// that docs/spec/streams.md lists, and each kind is counted.
#include "recordings.h"

enum { MOST_BYTES = 8192 };

typedef struct recording {
  uint32_t op;
  dlrand_param params[DLRAND_MAX_PARAMS];
  uint64_t key_words[64];
  int64_t key_shape[MOST_AXES], shape[MOST_AXES], strides[MOST_AXES];
  DLTensor keys, out;
  uint8_t expected[MOST_BYTES], actual[MOST_BYTES];
} recording;

typedef struct tally {
  int exact, near, refused, capped_values;
} tally;

static uint64_t read_hex(const json_t *text) {
  return strtoull(json_string_value(text), NULL, 16);
}

static dlrand_param read_param(const json_t *value) {
  assert_non_null(value);
  if (json_is_string(value)) return dlrand_uint(read_hex(value));
  return json_is_real(value) ? dlrand_real(json_real_value(value))
                             : dlrand_int(json_integer_value(value));
}

static void read_recording(const json_t *source, recording *made) {
  memset(made, 0, sizeof *made);
  const char *op_name = text_of(source, "op");
  for (made->op = 1; strcmp(dlrand_describe_op(made->op)->name, op_name) != 0;) made->op++;
  const dlrand_op_info *op = dlrand_describe_op(made->op);
  for (uint32_t i = 0; i < op->param_count; i++)
    made->params[i] =
        read_param(json_object_get(json_object_get(source, "params"), op->params[i].name));
  const json_t *keys = json_object_get(source, "key");
  assert_true(2 * json_array_size(keys) <= COUNT(made->key_words));
  for (size_t i = 0; i < 2 * json_array_size(keys); i++)
    made->key_words[i] = read_hex(json_array_get(json_array_get(keys, i / 2), i % 2));
  const int key_rank = read_list(json_object_get(source, "key_shape"), made->key_shape);
  made->keys = dlrand_host_tensor(made->key_words, DLRAND_UINT64, key_rank, made->key_shape);
  made->out =
      dlrand_host_tensor(made->actual, type_named(text_of(source, "dtype")),
                         read_list(json_object_get(source, "shape"), made->shape), made->shape);
  assert_int_equal(read_output(source, made->expected, sizeof made->expected),
                   dlrand_element_count(&made->out) * made->out.dtype.bits / 8);
}

// PyTorch marks the run with trailing key axes of extent 1. We leave those out.
static void drop_run_axes(DLTensor *keys) {
  for (; keys->ndim > 1 && keys->shape[keys->ndim - 2] == 1; keys->ndim--)
    keys->shape[keys->ndim - 2] = 2;
}

// PyTorch's split writes (n, batch, words). This views that memory as (batch, n, words).
static void move_children_last(recording *made) {
  const int last = made->out.ndim - 2;
  for (int axis = 0; axis <= last + 1; axis++)
    made->strides[axis] = dlrand_stride(&made->out, axis);
  const int64_t children = made->shape[0], stride = made->strides[0];
  memmove(made->shape, made->shape + 1, (size_t)last * sizeof(int64_t));
  memmove(made->strides, made->strides + 1, (size_t)last * sizeof(int64_t));
  made->shape[last] = children;
  made->strides[last] = stride;
  made->out.strides = made->strides;
}

static dlrand_status draw(recording *made) {
  if (made->op == DLRAND_OP_KEY)
    return dlrand_make_key_batch(context, NULL, &made->out, made->params[0], NULL, &error);
  if (made->op == DLRAND_OP_SPLIT)
    move_children_last(made);
  else if (made->op != DLRAND_OP_FOLD_IN)
    drop_run_axes(&made->keys);
  return dlrand_draw(
      context, made->op, NULL, &made->out, made->params, dlrand_describe_op(made->op)->param_count,
      OPTIONS(.key_batch = &made->keys, .check_flags = DLRAND_BROADCAST_KEYS), &error);
}

// Where PyTorch gave `high`, expects the value below it. Every recorded `high` is positive.
static int cap_expected(recording *made) {
  const DLDataType dtype = made->out.dtype;
  const double high = dlrand_round_real(made->params[1].value.f64, dtype);
  int capped = 0;
  for (uint64_t i = 0; i < dlrand_element_count(&made->out); i++) {
    uint8_t *value = made->expected + i * dtype.bits / 8;
    if (made->params[0].value.f64 >= high || dlrand_load_real(value, dtype) != high) continue;
    memcpy(value, &(uint64_t){dlrand_load_unsigned(value, dtype.bits) - 1}, dtype.bits / 8U);
    capped++;
  }
  return capped;
}

// The bound is on the standard normal. Beyond it, each side rounds its own result to the dtype.
static void check_normals(const recording *made) {
  const DLDataType dtype = made->out.dtype;
  const double mean = made->params[0].value.f64, std = made->params[1].value.f64;
  const int precision = dtype.bits == 64 ? 53 : dlrand_precision(dlrand_format_of(dtype));
  const bool rounds_again = dtype.bits == 16 || mean != 0 || std != 1;
  for (uint64_t i = 0; i < dlrand_element_count(&made->out); i++) {
    const double ours = dlrand_load_real(made->actual + i * dtype.bits / 8, dtype);
    const double theirs = dlrand_load_real(made->expected + i * dtype.bits / 8, dtype);
    const double bound = (dtype.bits == 64 ? 1.2e-14 : 6e-6) * std +
                         (rounds_again ? ldexp(fabs(theirs), 1 - precision) : 0);
    if (!(fabs(ours - theirs) <= bound)) fail_msg("%.17g is not near %.17g", ours, theirs);
  }
}

static void check_recording(recording *made, tally *seen) {
  const double first = made->params[0].value.f64, second = made->params[1].value.f64;
  if ((made->op == DLRAND_OP_UNIFORM && first > second) ||
      (made->op == DLRAND_OP_NORMAL && second < 0)) {
    assert_int_equal(draw(made), DLRAND_INVALID_ARGUMENT);
    seen->refused++;
    return;
  }
  assert_ok(draw(made));
  if (made->op == DLRAND_OP_NORMAL) {
    check_normals(made);
    seen->near++;
    return;
  }
  if (made->op == DLRAND_OP_UNIFORM) seen->capped_values += cap_expected(made);
  assert_memory_equal(made->actual, made->expected, MOST_BYTES);
  seen->exact++;
}

static tally check_file(const char *path) {
  json_error_t problem;
  json_t *file = json_load_file(path, 0, &problem);
  if (!file) fail_msg("%s", problem.text);
  const json_t *cases = json_object_get(file, "cases");
  tally seen = {0};
  for (size_t i = 0; i < json_array_size(cases); i++) {
    static recording made;
    read_recording(json_array_get(cases, i), &made);
    check_recording(&made, &seen);
  }
  json_decref(file);
  print_message("%d exact, %d near, %d refused; %d values were high\n", seen.exact, seen.near,
                seen.refused, seen.capped_values);
  return seen;
}

TEST(keys_uniforms_and_normals_match) {
  const tally seen = check_file(VECTORS "/pytorch-2.14.1.json");
  assert_int_equal(seen.exact, 200);
  assert_int_equal(seen.near, 136);
  assert_int_equal(seen.refused, 8);
  assert_true(seen.capped_values > 0);
}

TEST(bits_and_randint_match) {
  assert_int_equal(check_file(VECTORS "/pytorch-2.16.0.json").exact, 62);
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
