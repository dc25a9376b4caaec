// Of the copies that forks and sharing make of an Rng, only one gives each value.
#include "rng_fixture.h"

#define assert_taken(rng)                                                                          \
  assert_fails(try_number(NULL, rng, &(uint64_t){0}, &error), DLRAND_KEY_REUSED,                   \
               "child from spawn, or draw from fold_in")

static uint64_t do_nothing(dlrand_rng *rng) {
  return rng != NULL;
}

FRESH_TEST(the_first_copy_to_draw_goes_on) {
  static const char *const generators[] = {"philox", "mt19937"};
  for (size_t g = 0; g < COUNT(generators); g++) {
    dlrand_rng *rng = seeded(generators[g], 0), *twin = seeded(generators[g], 0);
    for (int forks = 0; forks < 3; forks++) {
      in_child(do_nothing, rng);
      assert_int_equal(next_number(rng), next_number(twin));
    }
    assert_int_equal(in_child(number_or_zero, rng), next_number(twin));
    assert_int_equal(in_child(number_or_zero, rng), 0);
    assert_taken(rng);
    assert_taken(rng);
    if (!g)
      assert_fails(dlrand_rng_next_key(rng, &(dlrand_key){0}, &error), DLRAND_KEY_REUSED, "spawn");

    uint8_t saved[8192];
    assert_ok(dlrand_rng_get_state(twin, saved, sizeof saved, &error));
    assert_ok(dlrand_rng_set_state(rng, saved, dlrand_rng_state_size(twin), &error));
    assert_int_equal(next_number(rng), next_number(twin));
    dlrand_rng_free(rng);
    dlrand_rng_free(twin);
  }
}

FRESH_TEST(an_unseeded_rng_starts_afresh) {
  dlrand_rng *rng = NULL;
  assert_ok(dlrand_default_rng(context, NULL, &rng, &error));
  (void)next_number(rng);
  const uint64_t first = in_child(number_or_zero, rng), second = in_child(number_or_zero, rng);
  assert_true(first && second && first != second && first != next_number(rng));
  assert_ok(dlrand_manual_seed(context, NULL, 0, &error));
  assert_int_not_equal(in_child(number_or_zero, rng), 0);
  assert_int_equal(in_child(number_or_zero, rng), 0);
}

FRESH_TEST(a_refused_draw_keeps_the_stream) {
  dlrand_rng *rng = seeded(NULL, 1), *twin = seeded(NULL, 1);
  const DLTensor nowhere = TENSOR(NULL, DLRAND_UINT64, 1);
  for (int i = 0; i < 2; i++) {
    in_child(do_nothing, rng);
    assert_invalid(dlrand_bits(context, NULL, &nowhere, OPTIONS(.rng = rng), &error), "NULL");
  }
  assert_int_equal(next_number(rng), next_number(twin));
  dlrand_rng_free(rng);
  dlrand_rng_free(twin);
}

static int rank;

static uint64_t number_of_own_child(dlrand_rng *rng) {
  dlrand_rng *children[2];
  return dlrand_rng_spawn(rng, 2, children, &error) ? 0 : number_or_zero(children[rank]);
}

FRESH_TEST(each_child_serves_one_process) {
  dlrand_rng *rng = seeded(NULL, 2), *twin = seeded(NULL, 2), *early[2], *expected[4];
  assert_ok(dlrand_rng_spawn(rng, 2, early, &error));
  assert_ok(dlrand_rng_spawn(twin, 4, expected, &error));
  for (rank = 0; rank < 2; rank++) {
    assert_int_equal(in_child(number_or_zero, early[rank]), next_number(expected[rank]));
    assert_int_equal(in_child(number_of_own_child, rng), next_number(expected[2 + rank]));
  }
  for (rank = 0; rank < 2; rank++) { // As in a loader's second epoch.
    assert_int_equal(in_child(number_or_zero, early[rank]), 0);
    assert_int_equal(in_child(number_of_own_child, rng), 0);
  }
  assert_int_equal(next_number(rng), next_number(twin));
  dlrand_rng *const all[] = {rng,         twin,        early[0],    early[1], expected[0],
                             expected[1], expected[2], expected[3], NULL};
  for (size_t i = 0; all[i]; i++) dlrand_rng_free(all[i]);
}

static uint64_t own_shard(dlrand_rng *rng) {
  uint64_t number = 0;
  const DLTensor out = TENSOR(&number, DLRAND_UINT64, 1);
  (void)dlrand_bits(
      context, NULL, &out,
      OPTIONS(.rng = rng, .shard_rank = 1, .global_shape = LIST(2), .offset = LIST(rank)), &error);
  return number;
}

FRESH_TEST(ranks_draw_shards_of_one_tensor) {
  dlrand_rng *rng = seeded(NULL, 3);
  uint64_t parts[2], whole[2];
  for (rank = 0; rank < 2; rank++) parts[rank] = in_child(own_shard, rng);
  const DLTensor out = TENSOR(whole, DLRAND_UINT64, 2);
  assert_ok(dlrand_bits(context, NULL, &out, OPTIONS(.rng = rng), &error));
  assert_memory_equal(parts, whole, sizeof whole);
  dlrand_rng_free(rng);
}

static uint8_t sent[16384];
static size_t sent_length;

static void send(dlrand_rng *rng) {
  assert_ok(dlrand_rng_share(rng, NULL, 0, &sent_length, &error));
  assert_invalid(dlrand_rng_share(rng, sent, sent_length - 1, &sent_length, &error), "needs");
  assert_ok(dlrand_rng_share(rng, sent, sizeof sent, &sent_length, &error));
}

// A context of its own knows as little as another process would.
static uint64_t number_of_receiver(void) {
  dlrand_context *sender = context;
  dlrand_rng *copy = NULL;
  assert_ok(dlrand_open(NULL, &context, &error));
  assert_ok(dlrand_rng_from_shared(context, sent, sent_length, &copy, &error));
  const uint64_t number = number_or_zero(copy);
  dlrand_rng_free(copy);
  dlrand_close(context);
  context = sender;
  return number;
}

FRESH_TEST(shared_copies_are_like_forked_ones) {
  dlrand_rng *rng = NULL, *twin = seeded(NULL, 4), *other = seeded("mt19937", 4), *copy = NULL;
  assert_ok(dlrand_default_rng(context, NULL, &rng, &error));
  send(rng);
  assert_int_not_equal(number_of_receiver(), number_of_receiver());
  assert_ok(dlrand_manual_seed(context, &(DLDevice){kDLCPU, 0}, 4, &error));
  send(rng);
  assert_int_equal(number_of_receiver(), next_number(twin));
  send(rng);
  assert_int_equal(number_of_receiver(), 0);
  assert_taken(rng);

  send(other);
  (void)next_number(other);
  assert_int_equal(number_of_receiver(), 0);
  assert_invalid(dlrand_rng_from_shared(context, sent, sent_length - 1, &copy, &error), "not from");
  assert_invalid(dlrand_rng_from_shared(context, sent + 1, sent_length, &copy, &error), "not from");
  dlrand_rng_free(twin);
  dlrand_rng_free(other);
}

FRESH_TEST(a_copy_outlives_its_sender) {
  dlrand_rng *rng = seeded(NULL, 5);
  send(rng);
  const uint64_t first = next_number(rng);
  dlrand_rng_free(rng);
  assert_int_equal(close_context(state) || open_context(state), 0);
  assert_int_equal(number_of_receiver(), first);
}

int main(void) {
  return run_defined_tests(NULL, NULL);
}
