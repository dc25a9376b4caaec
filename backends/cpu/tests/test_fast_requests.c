// A fast or small request skips the validator, so it must be one that the validator would accept.
#include "plugin/fast_nx_request.h"
#include "plugin/small_request.h"

#include "support/dice.h"
#include "support/test_list.h"

#include <dlrand/params.h>
#include <dlrand/threefry.h>

enum { TRIALS = 1000000 };

static dice die = {8, 0};

typedef struct call {
  dlrand_request request;
  DLTensor out;
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
  dlrand_param params[DLRAND_MAX_PARAMS];
} call;

// Dense, with integer scalars. No tensor's data is ever read.
static void roll_call(call *made, uint32_t code) {
  const dlrand_op_info *op = dlrand_describe_op(code);
  const dlrand_type type =
      roll(&die, 0, 3) ? op->default_type : (dlrand_type)roll(&die, 0, DLRAND_TYPE_COUNT);
  const int rank = (int)roll(&die, 0, 3);
  *made = (call){.request = {.size = sizeof made->request,
                             .op = op->op,
                             .key = dlrand_philox_key(roll_bits(&die)),
                             .out = &made->out,
                             .param_count = op->param_count,
                             .params = made->params},
                 .out = dlrand_host_tensor(made, type, rank, made->shape)};
  if (roll(&die, 0, 1)) made->out.strides = made->strides;
  for (int64_t axis = rank - 1, step = 1; axis >= 0; step *= made->shape[axis--]) {
    made->shape[axis] = roll(&die, 1, 4);
    made->strides[axis] = step;
  }
  for (int i = 0; i < DLRAND_MAX_PARAMS; i++) made->params[i] = dlrand_int(i);
}

static int64_t roll_edge(void) {
  if (roll(&die, 0, 1)) return roll(&die, -2, 8);
  return (int64_t)((1ULL << roll(&die, 0, 63)) - (uint64_t)roll(&die, 0, 1));
}

static double roll_real(void) {
  static const double edges[] = {0, 0.5, 16384, 40000, 65520, 1e39, HUGE_VAL, NAN};
  return edges[roll(&die, 0, COUNT(edges) - 1)] * (roll(&die, 0, 1) ? 1 : -1);
}

// Changes one field, in a way that leaves the validator able to read the request.
static void spoil(call *made) {
  dlrand_request *request = &made->request;
  const int64_t edge = roll_edge(), place = roll(&die, 0, 3);
  const uint32_t small = (uint32_t)roll(&die, 0, 7);
  switch (roll(&die, 0, 25)) {
    case 0: request->size = small; break;
    case 1: request->op = (uint32_t)edge; break;
    case 2: ((char *)&request->key)[roll(&die, 0, sizeof request->key - 1)] ^= 1; break;
    case 3: request->out = NULL; break;
    case 4: request->flags = (uint32_t)edge; break;
    case 5: request->batch_rank = (int32_t)edge; break;
    case 6: request->key_batch = &made->out; break;
    case 7: request->param_count = small; break;
    case 8: request->reserved = (uint32_t)edge; break;
    case 9: request->params = NULL; break;
    case 10: request->index_origin = (uint64_t)edge; break;
    case 11: request->index_strides = made->strides; break;
    case 12: request->run_length = (uint64_t)edge; break;
    case 13: request->state = &made->out; break;
    case 14: made->out.data = NULL; break;
    case 15: made->out.device.device_type = (DLDeviceType)small; break;
    case 16: made->out.ndim = (int)edge; break;
    case 17: made->out.dtype.lanes = (uint16_t)small; break;
    case 18: made->out.shape = NULL; break;
    case 19: made->out.byte_offset = (uint64_t)edge; break;
    case 20: made->shape[place] = edge; break;
    case 21: made->strides[place] = edge; break;
    case 22: made->params[place].length = small; break;
    case 23: made->params[place] = (dlrand_param){.kind = small}; break;
    case 24:
      for (int i = 0; i < 2; i++) made->params[i] = dlrand_real(roll_real());
      break;
    default: made->shape[0] = made->shape[1] = made->shape[2] = edge; break;
  }
}

static void assert_describes(const dlrand_request *request, const contiguous_run *run) {
  const DLTensor *out = request->out;
  const int rank = dlrand_sample_rank(request);
  assert_ptr_equal(run->out, dlrand_first_element(out));
  assert_int_equal(run->count, dlrand_product(out->shape, rank));
  assert_int_equal(run->count, dlrand_largest_index(request) + 1);
  for (int axis = 0; axis < rank; axis++)
    assert_int_equal(dlrand_byte_stride(out, axis),
                     dlrand_index_stride(request, axis) * run->pitch);
  if (rank < out->ndim) assert_int_equal(dlrand_stride(out, rank), 1);
}

static void assert_valid(const dlrand_request *request, bool is_small, int trial) {
  static const dlrand_key form = DLRAND_PHILOX_ZERO_KEY;
  const DLDevice cpu = {kDLCPU, 0};
  dlrand_error error = DLRAND_ERROR_INIT;
  if (dlrand_validate(request, &form, cpu, &error) || dlrand_check_state(request, 0, cpu, &error) ||
      (is_trivially_valid(request, is_small) && dlrand_check_philox_params(request, &error)))
    fail_msg("trial %d: %s", trial, error.message);
}

TEST(fast_requests_are_valid) {
  int accepted = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    call made;
    roll_call(&made, (uint32_t)roll(&die, 1, DLRAND_CODE_END - 1));
    for (int64_t faults = roll(&die, 0, 2); faults; faults--) spoil(&made);
    contiguous_run run;
    if (!is_fast_request(&made.request, &run)) continue;
    accepted++;
    assert_valid(&made.request, false, trial);
    assert_describes(&made.request, &run);
  }
  assert_in_range(accepted, TRIALS / 10, TRIALS / 2);
}

TEST(fast_nx_requests_are_valid) {
  static const uint32_t ops[] = {DLRAND_OP_SPLIT, DLRAND_OP_FOLD_IN, DLRAND_OP_UNIFORM,
                                 DLRAND_OP_NORMAL};
  int accepted[COUNT(ops)] = {0};
  for (size_t trial = 0; trial < TRIALS / 2; trial++) {
    call made;
    roll_call(&made, ops[trial % COUNT(ops)]);
    made.request.key = (dlrand_key){"nx", 32, 2, {{roll_bits(&die)}}};
    if (trial % COUNT(ops) < 2 && roll(&die, 0, 3)) made.out.dtype = dlrand_dtype(DLRAND_UINT32);
    for (int64_t faults = roll(&die, 0, 2); faults; faults--) spoil(&made);
    contiguous_run run;
    if (!is_fast_nx_request(&made.request, &run)) continue;
    accepted[trial % COUNT(ops)]++;
    dlrand_error error = DLRAND_ERROR_INIT;
    if (dlrand_nx_validate(&made.request, (DLDevice){kDLCPU, 0}, &error))
      fail_msg("trial %zu: %s", trial, error.message);
    assert_describes(&made.request, &run);
  }
  for (size_t i = 0; i < COUNT(ops); i++) assert_in_range(accepted[i], TRIALS / 400, TRIALS / 10);
}

typedef struct read_tensor {
  DLTensor tensor;
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
} read_tensor;

// The output's axes from `first` on, some of them broadcast. A key batch has `words` after them.
static void roll_tensor(const call *made, int first, int rank, int64_t words, read_tensor *read) {
  static char memory[4096];
  const dlrand_type type = words ? (words == 2 ? DLRAND_UINT64 : DLRAND_UINT32)
                                 : (dlrand_type)roll(&die, DLRAND_FLOAT32, DLRAND_FLOAT64);
  char *data = roll(&die, 0, 7) ? memory : (char *)made->out.data + roll(&die, -64, 64);
  read->tensor = dlrand_host_tensor(data, type, rank + !!words, read->shape);
  if (roll(&die, 0, 1)) read->tensor.strides = read->strides;
  read->shape[rank] = words;
  read->strides[rank] = 1;
  for (int64_t axis = rank - 1, step = words ? words : 1; axis >= 0; axis--) {
    read->shape[axis] = roll(&die, 0, 5) ? made->shape[first + axis] : 1;
    read->strides[axis] = roll(&die, 0, 5) ? step : 0;
    if (read->strides[axis]) step *= read->shape[axis];
  }
}

static void spoil_tensor(read_tensor *read) {
  const int64_t edge = roll_edge(), place = roll(&die, 0, 3);
  const uint8_t small = (uint8_t)roll(&die, 0, 7);
  switch (roll(&die, 0, 9)) {
    case 0: read->tensor.data = NULL; break;
    case 1: read->tensor.device.device_type = (DLDeviceType)small; break;
    case 2: read->tensor.ndim = (int)edge; break;
    case 3: read->tensor.dtype.lanes = small; break;
    case 4: read->tensor.dtype.code = small; break;
    case 5: read->tensor.dtype.bits = (uint8_t)edge; break;
    case 6: read->tensor.shape = NULL; break;
    case 7: read->tensor.byte_offset = (uint64_t)edge; break;
    case 8: read->shape[place] = edge; break;
    default: read->strides[place] = edge; break;
  }
}

// `read` is storage for two parameters and the keys.
static void roll_small_call(call *made, read_tensor *read, int64_t *index_strides) {
  static const uint32_t ops[] = {DLRAND_OP_BITS, DLRAND_OP_UNIFORM, DLRAND_OP_NORMAL,
                                 DLRAND_OP_RANDINT, DLRAND_OP_BERNOULLI};
  static char output[4096];
  dlrand_request *request = &made->request;
  roll_call(made, ops[roll(&die, 0, COUNT(ops) - 1)]);
  made->out.data = output + sizeof output / 2;
  const int rank = made->out.ndim;
  for (int i = 0; i < 2; i++) {
    const int own = (int)roll(&die, 0, rank);
    roll_tensor(made, rank - own, own, 0, &read[i]);
    if (!roll(&die, 0, 2)) made->params[i] = dlrand_tensor(&read[i].tensor);
  }
  request->batch_rank = roll(&die, 0, 1) ? (int)roll(&die, 0, rank) : 0;
  roll_tensor(made, 0, request->batch_rank, 2 * roll(&die, 1, 2), &read[2]);
  if (request->batch_rank || roll(&die, 0, 1)) request->key_batch = &read[2].tensor;
  for (int axis = 0; axis < DLRAND_MAX_RANK; axis++) index_strides[axis] = roll_edge();
  if (roll(&die, 0, 1)) request->index_strides = index_strides;
  if (roll(&die, 0, 1)) request->index_origin = (uint64_t)roll_edge();
  if (!roll(&die, 0, 3)) request->run_length = (uint64_t)roll(&die, 1, 80);
}

// Each element's place, index, key and parameters must be those that the request gives it.
static void assert_describes_small(const dlrand_request *request, const small_request *small) {
  const DLTensor *out = request->out;
  assert_ptr_equal(small->out, dlrand_first_element(out));
  assert_int_equal(small->count, dlrand_element_count(out));
  assert_int_equal(small->count, small->key_count * small->rows * small->length);
  for (int64_t element = 0; element < small->count; element++) {
    int64_t place = 0, key = 0, params[2] = {0, 0}, index = (int64_t)request->index_origin;
    for (int64_t axis = out->ndim - 1, rest = element; axis >= 0; rest /= out->shape[axis--]) {
      const int64_t at = rest % out->shape[axis];
      place += at * dlrand_byte_stride(out, (int)axis);
      index += at * dlrand_index_stride(request, (int)axis);
      key += at * dlrand_key_byte_stride(request, (int)axis);
      for (uint32_t i = 0; i < 2 && i < request->param_count; i++)
        params[i] += at * dlrand_param_byte_stride(request, i, (int)axis);
    }
    const int64_t row = element / small->length;
    assert_int_equal(place, element * small->value_bytes);
    assert_int_equal(index, small->starts[row % small->rows] + (uint64_t)(element % small->length));
    assert_int_equal(key, row / small->rows * (int64_t)sizeof(block_address));
    for (uint32_t i = 0; i < 2; i++) {
      const small_tensor *read = &small->params[i];
      if (read->first)
        assert_int_equal(params[i], element / read->repeat % read->count * (read->wide ? 8 : 4));
    }
  }
}

TEST(small_requests_are_valid) {
  int accepted = 0;
  for (int trial = 0; trial < TRIALS / 4; trial++) {
    call made;
    read_tensor read[3] = {0};
    int64_t index_strides[DLRAND_MAX_RANK];
    roll_small_call(&made, read, index_strides);
    if (!roll(&die, 0, 2)) spoil(&made);
    if (!roll(&die, 0, 2)) spoil_tensor(&read[roll(&die, 0, 2)]);
    small_request small;
    if (!is_small_request(&made.request, &small)) continue;
    accepted++;
    assert_valid(&made.request, true, trial);
    assert_describes_small(&made.request, &small);
  }
  assert_in_range(accepted, TRIALS / 40, TRIALS / 8);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
