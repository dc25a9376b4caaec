// test_random_requests BACKEND TRIALS: seeded random requests, against one sample at a time. It
// reaches mixtures of layouts, batches and index maps that no list would.
#include "support/buffer.h"
#include "support/dice.h"
#include "support/testing.h"

#include <dlrand.h>
#include <dlrand/philox.h>
#include <dlrand/walk.h>

enum { MOST_AXES = 5, MOST_SAMPLES = 40000, ARENA_BYTES = 32 << 20 };

static const dlrand_backend *backend;
static long trials;
static dice die = {2, 0};

typedef struct operand {
  DLTensor tensor;
  int64_t shape[MOST_AXES + 1], strides[MOST_AXES + 1];
  size_t bytes;
  buffer storage;
  char *memory; // The storage's copy on the host.
} operand;

static operand out, keys, params[2];
enum { OPERANDS = 4 };
static operand *const operands[OPERANDS] = {&out, &keys, &params[0], &params[1]};
static char expected[ARENA_BYTES];

// Dense half of the time; otherwise the axes are shuffled, spread and flipped.
static void lay_out(operand *made, dlrand_type type, int rank) {
  made->tensor = buffer_tensor(&made->storage, type, rank, made->shape);
  made->tensor.strides = made->strides;
  const bool dense = roll(&die, 0, 1);
  int order[MOST_AXES + 1] = {0};
  for (int i = 0; i < rank; i++) {
    const int64_t place = dense || roll(&die, 0, 1) ? i : roll(&die, 0, i);
    order[i] = order[place];
    order[place] = rank - 1 - i;
  }
  int64_t span = dense || roll(&die, 0, 3) ? 1 : 2, first = 0;
  for (int i = 0; i < rank; i++) {
    const bool flipped = !dense && !roll(&die, 0, 3);
    made->strides[order[i]] = flipped ? -span : span;
    if (flipped) first += span * (made->shape[order[i]] - 1);
    span = span * made->shape[order[i]] + (dense ? 0 : roll(&die, 0, 1));
  }
  const int64_t size = dlrand_element_bytes(&made->tensor);
  const int64_t lead = made->storage.memory ? size * roll(&die, 8, 16) : roll(&die, 64, 80);
  made->tensor.byte_offset = (uint64_t)(first * size + lead);
  made->bytes = (size_t)(span * size + 256);
  assert_true(made->bytes <= ARENA_BYTES);
}

static dlrand_type roll_type(uint32_t set) {
  dlrand_type type = DLRAND_TYPE_COUNT;
  while (!dlrand_type_in(type, set)) type = (dlrand_type)roll(&die, 0, DLRAND_TYPE_COUNT - 1);
  return type;
}

// Often just short of a carry.
static uint64_t roll_counter(void) {
  const uint64_t bits = roll_bits(&die);
  return roll(&die, 0, 2) ? bits : (bits | UINT32_MAX) - (uint64_t)roll(&die, 0, 3000);
}

static void roll_shape(int rank) {
  static const int64_t limits[] = {2, 5, 20, 70, 300, 3000, MOST_SAMPLES};
  int64_t room = MOST_SAMPLES;
  for (int axis = rank - 1; axis >= 0; axis--) {
    const int64_t limit = limits[roll(&die, 0, COUNT(limits) - 1)];
    int64_t extent = roll(&die, 1, limit < room ? limit : room);
    if (roll(&die, 0, 1)) extent = (int64_t)1 << (63 - __builtin_clzll((uint64_t)extent));
    out.shape[axis] = extent;
    room /= extent;
  }
}

static void roll_keys(dlrand_request *request) {
  const int rank = request->batch_rank;
  const dlrand_type type = roll_type(DLRAND_KEY_TYPES);
  for (int axis = 0; axis < rank; axis++) keys.shape[axis] = roll(&die, 0, 4) ? out.shape[axis] : 1;
  keys.shape[rank] = type == DLRAND_UINT64 ? 2 : 4;
  lay_out(&keys, type, rank + 1);
  for (size_t at = 0; at < keys.bytes; at += 8)
    memcpy(keys.memory + keys.tensor.byte_offset % 8 + at, &(uint64_t){roll_counter()}, 8);
  request->key_batch = &keys.tensor;
}

// Tensors hold numbers from 0 to 1, or from 0 to 127, so that some elements are bad.
static dlrand_param roll_param(const dlrand_param_info *info, uint32_t number, int sample_rank) {
  const bool real = dlrand_describe_kind(info->kind)->accepts == DLRAND_REAL_PARAM;
  if (dlrand_describe_kind(info->kind)->accepts == DLRAND_STRING_PARAM)
    return dlrand_string("encoder.weight", 14);
  if (roll(&die, 0, 1)) return real ? dlrand_real(0.3 + number) : dlrand_int(3 + 90 * number);
  operand *made = &params[number];
  const int rank = (int)roll(&die, 0, sample_rank);
  for (int axis = 0; axis < rank; axis++)
    made->shape[axis] = roll(&die, 0, 1) ? out.shape[sample_rank - rank + axis] : 1;
  lay_out(made, roll_type(real ? DLRAND_FLOAT_TYPES : DLRAND_INTEGER_TYPES), rank);
  const DLDataType dtype = made->tensor.dtype;
  const size_t size = dtype.bits / 8U;
  for (size_t at = made->tensor.byte_offset % size; at < made->bytes; at += size) {
    uint64_t bits = (uint64_t)roll(&die, 0, 127);
    const float fraction = (float)bits / 127;
    if (real)
      bits = size == 8 ? dlrand_bits64(fraction) : dlrand_narrow(fraction, dlrand_format_of(dtype));
    memcpy(made->memory + at, &bits, size);
  }
  return dlrand_tensor(&made->tensor);
}

static void roll_index_map(dlrand_request *request, int run_rank, int64_t *strides) {
  request->index_origin = roll(&die, 0, 1) ? 0 : (uint64_t)roll(&die, 0, 1LL << 40);
  if (roll(&die, 0, 1)) return;
  for (int axis = 0; axis < run_rank; axis++)
    strides[axis] = roll(&die, 0, 1) ? roll(&die, -1, 2) : roll(&die, -5000, 5000);
  request->index_origin += 1ULL << 30;
  request->index_strides = strides;
}

static uint64_t real_sample(const dlrand_request *request, dlrand_sample sample) {
  const DLDataType dtype = request->out->dtype;
  const double first = dlrand_real_value(&request->params[0], sample.params[0]);
  const dlrand_format format = dlrand_format_of(dtype);
  if (request->op == DLRAND_OP_BERNOULLI) {
    const bool value = dlrand_bernoulli_at(sample.stream, sample.index, dlrand_bits64(first));
    if (!dlrand_type_in(dlrand_type_of(dtype), DLRAND_FLOAT_TYPES)) return value;
    return dtype.bits == 64 ? dlrand_bits64(value) : dlrand_narrow(value, format);
  }
  const double second = dlrand_real_value(&request->params[1], sample.params[1]);
  const bool normal = request->op == DLRAND_OP_NORMAL;
  if (dtype.bits == 64)
    return dlrand_bits64((normal ? dlrand_normal64_at : dlrand_uniform64_at)(
        sample.stream, sample.index, first, second));
  return dlrand_narrow((normal ? dlrand_normal32_at : dlrand_uniform32_at)(
                           sample.stream, sample.index, (float)first, (float)second, format),
                       format);
}

static uint64_t integer_sample(const dlrand_request *request, dlrand_sample sample) {
  const DLDataType dtype = request->out->dtype;
  uint64_t low = 0, size = 0; // bits is randint over the whole word.
  if (request->op == DLRAND_OP_RANDINT) {
    const dlrand_integer first = dlrand_integer_value(&request->params[0], sample.params[0]);
    low = first.bits;
    size = dlrand_range_size(first, dlrand_integer_value(&request->params[1], sample.params[1]),
                             false, dtype.bits, dtype.code == kDLInt);
  }
  if (dtype.bits == 64) return dlrand_randint64_at(sample.stream, sample.index, low, size);
  return dlrand_randint32_at(sample.stream, sample.index, (uint32_t)low, (uint32_t)size);
}

static dlrand_block key_sample(const dlrand_request *request, dlrand_sample sample) {
  const dlrand_param *param = request->params;
  if (request->op == DLRAND_OP_SPLIT) return dlrand_fold_integer(sample.stream, sample.index);
  if (request->op == DLRAND_OP_FOLD_IN_STRING)
    return dlrand_fold_digest(sample.stream,
                              dlrand_digest_string(param->value.string, param->length));
  const uint64_t data = dlrand_integer_value(param, sample.params[0]).bits;
  return request->op == DLRAND_OP_KEY ? dlrand_make_block(data, 0)
                                      : dlrand_fold_integer(sample.stream, data);
}

static void fill_by_samples(const dlrand_request *request) {
  const bool integers = request->op == DLRAND_OP_BITS || request->op == DLRAND_OP_RANDINT;
  for (uint64_t position = 0, count = dlrand_sample_count(request); position < count; position++) {
    const dlrand_sample sample = dlrand_find_sample(request, position);
    if (dlrand_describe_op(request->op)->writes_keys)
      dlrand_store_key(request->out, sample.out, key_sample(request, sample));
    else
      dlrand_store_sample(request->out, sample.out,
                          (integers ? integer_sample : real_sample)(request, sample));
  }
}

static dlrand_status generate(const dlrand_request *request, dlrand_error *error) {
  for (size_t i = 0; i < OPERANDS; i++)
    DLRAND_TRY(buffer_upload(&operands[i]->storage, operands[i]->bytes, error));
  DLRAND_TRY(
      dlrand_find_generator(backend->plugin, "philox")->generate(backend->device, request, error));
  return buffer_download(&out.storage, out.bytes, error);
}

static void run_trial(int trial) {
  const dlrand_op_info *op = dlrand_describe_op((uint32_t)roll(&die, 1, DLRAND_OP_BERNOULLI));
  const dlrand_type type = roll_type(op->types);
  const int rank = (int)roll(&die, 0, MOST_AXES);
  roll_shape(rank);
  out.shape[rank] = type == DLRAND_UINT64 ? 2 : 4;
  lay_out(&out, type, rank + op->event_rank);
  dlrand_param values[2];
  for (uint32_t i = 0; i < op->param_count; i++) values[i] = roll_param(&op->params[i], i, rank);
  if (op->op == DLRAND_OP_RANDINT && out.tensor.dtype.bits >= 32 && roll(&die, 0, 1))
    values[1] = dlrand_uint(3ULL << (out.tensor.dtype.bits - 3)); // A quarter are redrawn.
  dlrand_request request = {.size = sizeof request,
                            .op = op->op,
                            .key = dlrand_philox_key(roll_bits(&die)),
                            .out = &out.tensor,
                            .param_count = op->param_count,
                            .params = values};
  request.key.words.u64[1] = roll_counter();
  request.batch_rank = roll(&die, 0, 1) ? (int)roll(&die, 0, rank) : 0;
  request.counter_xor = roll(&die, 0, 3) ? 0 : roll_bits(&die);
  if (op->op != DLRAND_OP_KEY && roll(&die, 0, 1)) roll_keys(&request);
  int64_t index_strides[MOST_AXES];
  roll_index_map(&request, rank - request.batch_rank, index_strides);

  memset(out.memory, 0xa5, out.bytes);
  memset(expected, 0xa5, out.bytes);
  dlrand_error error = DLRAND_ERROR_INIT;
  if (generate(&request, &error)) fail_msg("trial %d: %s", trial, error.message);
  for (size_t i = 0; i < OPERANDS; i++) operands[i]->tensor.data = operands[i]->memory;
  out.tensor.data = expected;
  fill_by_samples(&request);
  if (memcmp(out.memory, expected, out.bytes) != 0)
    fail_msg("trial %d: %s to %s of shape %s differs", trial, op->name, dlrand_type_name(type),
             dlrand_list_text(out.shape, out.tensor.ndim).text);
}

static void requests_equal_single_samples(void **state) {
  (void)state;
  for (int trial = 0; trial < trials; trial++) run_trial(trial);
}

int main(int count, char **words) {
  trials = count == 3 ? strtol(words[2], NULL, 10) : 0;
  if (trials < 1) return 2;
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_context *context = NULL;
  int failures = dlrand_open(NULL, &context, &error) ||
                 dlrand_open_backend(context, words[1], NULL, &backend, &error);
  for (size_t i = 0; !failures && i < OPERANDS; i++) {
    failures = buffer_allocate(backend, ARENA_BYTES, &operands[i]->storage, &error);
    operands[i]->memory = (char *)operands[i]->storage.host;
  }
  const struct CMUnitTest tests[] = {cmocka_unit_test(requests_equal_single_samples)};
  if (failures)
    (void)fprintf(stderr, "%s\n", error.message);
  else
    failures = cmocka_run_group_tests(tests, NULL, NULL);
  for (size_t i = 0; i < OPERANDS; i++) buffer_free(&operands[i]->storage);
  dlrand_close_backend(backend);
  dlrand_close(context);
  return failures;
}
