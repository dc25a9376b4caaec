// A fast request skips the validator, so it must be one that the validator would accept.
#include "plugin/fast_request.h"

#include "support/dice.h"
#include "support/test_list.h"

#include <dlrand/params.h>

enum { TRIALS = 1000000 };

static dice die = {8, 0};

typedef struct call {
  dlrand_request request;
  DLTensor out;
  int64_t shape[DLRAND_MAX_RANK], strides[DLRAND_MAX_RANK];
  dlrand_param params[DLRAND_MAX_PARAMS];
} call;

// Dense, with integer scalars. No tensor's data is ever read.
static void roll_call(call *made) {
  const dlrand_op_info *op = dlrand_describe_op((uint32_t)roll(&die, 1, DLRAND_CODE_END - 1));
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

TEST(fast_requests_are_valid) {
  static const dlrand_key form = DLRAND_PHILOX_ZERO_KEY;
  const DLDevice cpu = {kDLCPU, 0};
  int accepted = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    call made;
    roll_call(&made);
    for (int64_t faults = roll(&die, 0, 2); faults; faults--) spoil(&made);
    contiguous_run run;
    if (!is_fast_request(&made.request, &run)) continue;
    accepted++;
    dlrand_error error = DLRAND_ERROR_INIT;
    if (dlrand_validate(&made.request, &form, cpu, &error) ||
        dlrand_check_state(&made.request, 0, cpu, &error))
      fail_msg("trial %d: %s", trial, error.message);
    if (is_trivially_valid(&made.request) && dlrand_check_philox_params(&made.request, &error))
      fail_msg("trial %d: %s", trial, error.message);
    assert_describes(&made.request, &run);
  }
  assert_in_range(accepted, TRIALS / 10, TRIALS / 2);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
