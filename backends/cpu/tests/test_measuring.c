// The ranges that a draw measures are exact, wherever their ends lie. The library's checks trust
// them, so an element that is missed here would be let through there.
#include "engine/tally.h"
#include "support/test_list.h"

#include <dlrand.h>
#include <dlrand/generator_keys.h>

#include <math.h>

// A row is a tile of float32 values and two of float64, and then an end.
enum { ROWS = 2, TILES = 2048, PITCH = TILES + 200 };

static double parameters[ROWS * PITCH], values[ROWS * PITCH];
static dlrand_context *context;
static const dlrand_backend *cpu;

static void put(const DLTensor *tensor, int64_t place, double value) {
  if (tensor->dtype.bits == 64)
    parameters[place] = value;
  else
    memcpy((char *)parameters + 4 * place, &(float){(float)value}, 4);
}

static dlrand_measured_range measure(const dlrand_generator *generator, const DLTensor *mean,
                                     dlrand_type type) {
  const dlrand_measuring *measuring =
      cpu->plugin->find_extension(DLRAND_MEASURING_EXTENSION, DLRAND_MEASURING_REVISION);
  const DLTensor out = dlrand_host_tensor(values, type, mean->ndim, mean->shape);
  const dlrand_param params[] = {dlrand_tensor(mean), dlrand_real(1)};
  const dlrand_request request = {.size = sizeof request,
                                  .op = DLRAND_OP_NORMAL,
                                  .key = DLRAND_PHILOX_ZERO_KEY,
                                  .out = &out,
                                  .param_count = 2,
                                  .params = params};
  dlrand_measured_range ranges[2] = {{0}};
  assert_int_equal(measuring->generate(cpu->device, generator, &request, ranges, NULL), DLRAND_OK);
  assert_false(ranges[1].is_known);
  return ranges[0];
}

static void expect_exact_ranges(dlrand_type from, dlrand_type to, int64_t length) {
  const dlrand_generator *philox = cpu->plugin->generators[0];
  DLTensor mean = dlrand_host_tensor(parameters, from, 2, (int64_t[]){ROWS, length});
  mean.strides = (int64_t[]){PITCH, 1};
  const double tiny = from == DLRAND_FLOAT64 ? 0x1p-1074 : 0x1p-149;
  for (int64_t i = 0; i < (int64_t)ROWS * PITCH; i++) put(&mean, i, i % PITCH < length ? 0 : NAN);
  // Every lane of a step, at the start of a row and around its last tile's.
  for (int64_t i = 0; i < length; i = i == 63 && length > TILES ? TILES - 1 : i + 1) {
    const int64_t low = i % ROWS * PITCH + i, high = (i + 1) % ROWS * PITCH + i;
    put(&mean, low, -tiny);
    put(&mean, high, tiny);
    const dlrand_measured_range range = measure(philox, &mean, to);
    assert_true(range.is_known && range.least == -tiny && range.greatest == tiny);
    put(&mean, low, NAN);
    assert_false(measure(philox, &mean, to).is_known);
    put(&mean, low, 0);
    put(&mean, high, 0);
  }
}

TEST(every_element_counts_and_no_other) {
  static const int64_t lengths[] = {64, 101, TILES + 3, TILES + 75};
  for (size_t i = 0; i < 4 * COUNT(lengths); i++)
    expect_exact_ranges(i & 1 ? DLRAND_FLOAT64 : DLRAND_FLOAT32,
                        i & 2 ? DLRAND_FLOAT64 : DLRAND_FLOAT32, lengths[i / 4]);
}

// A draw cannot choose which thread meets which end, or which finishes last.
TEST(threads_join_in_any_order) {
  for (int first = 0; first < 3; first++) {
    joint_tally joint[DLRAND_TENSOR_SLOTS];
    start_joint_tallies(joint);
    for (int thread = 0; thread < 3; thread++) {
      struct tally tallies[DLRAND_TENSOR_SLOTS];
      start_tallies(tallies);
      tallies[1].count = 1;
      tallies[1].wide[LEAST][0] = tallies[1].wide[GREATEST][0] = (first + thread) % 3;
      join_tallies(tallies, joint);
    }
    assert_true(joint[1].least == 0 && joint[1].greatest == 2 && joint[1].count == 3);
  }
}

static int wrapped_calls;

static dlrand_status count_call(dlrand_device *device, const dlrand_request *request,
                                dlrand_error *error) {
  wrapped_calls++;
  return cpu->plugin->generators[0]->generate(device, request, error);
}

TEST(a_wrapper_s_generator_is_not_bypassed) {
  dlrand_generator wrapper = *cpu->plugin->generators[0];
  wrapper.generate = count_call;
  memset(parameters, 0, sizeof parameters);
  const DLTensor mean = dlrand_host_tensor(parameters, DLRAND_FLOAT64, 1, (int64_t[]){TILES});
  assert_false(measure(&wrapper, &mean, DLRAND_FLOAT32).is_known);
  assert_int_equal(wrapped_calls, 1);
}

int main(void) {
  if (dlrand_open(NULL, &context, NULL) || dlrand_open_backend(context, "cpu", NULL, &cpu, NULL))
    return 1;
  const int failed = run_defined_tests(NULL, NULL);
  dlrand_close_backend(cpu);
  dlrand_close(context);
  return failed;
}
