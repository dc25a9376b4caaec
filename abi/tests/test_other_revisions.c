// Today's library with a plugin from the past, and with one from the future.
#include "core/tests/fixture.h"

static void draws_as_the_cpu_does(const char *path, uint32_t revision) {
  const dlrand_backend *backend = NULL;
  assert_ok(dlrand_open_backend(context, path, NULL, &backend, &error));
  assert_int_equal(backend->plugin->revision, revision);
  uint32_t theirs[9] = {0}, ours[9];
  const DLTensor outs[] = {TENSOR(theirs, DLRAND_UINT32, 9), TENSOR(ours, DLRAND_UINT32, 9)};
  for (size_t i = 0; i < COUNT(outs); i++) {
    dlrand_options *shard = OPTIONS(.backend = i ? NULL : backend, .global_shape = LIST(1LL << 40),
                                    .offset = LIST((1LL << 34) - 3), .shard_rank = 1,
                                    .check_flags = DLRAND_CHECK_ELEMENTS);
    assert_ok(dlrand_rng_create(context, NULL, &(uint64_t){7}, &shard->rng, &error));
    assert_ok(dlrand_bits(context, NULL, &outs[i], shard, &error));
    dlrand_rng_free(shard->rng);
  }
  assert_memory_equal(theirs, ours, sizeof ours);
  dlrand_close_backend(backend);
}

TEST(a_plugin_of_revision_1) {
  draws_as_the_cpu_does(OLD_PLUGIN, 1);
}

TEST(a_plugin_of_a_later_revision) {
  draws_as_the_cpu_does(FUTURE_PLUGIN, DLRAND_ABI_REVISION + 5);
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
