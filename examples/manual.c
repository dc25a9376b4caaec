// Runs the fragments of C in docs/, which CMake copies out, and checks what the pages say of them.
#include <dlrand.h>

#include <stdlib.h>

static dlrand_context *context;
static dlrand_error error = DLRAND_ERROR_INIT;
static dlrand_key key;

static void require(bool holds, const char *page) {
  if (holds && !error.status) return;
  fprintf(stderr, "A fragment in %s went wrong. %s\n", page, error.message);
  exit(1);
}

#define TENSOR(name, element, type, rank, ...)                                                     \
  element name##_at[256] = {0};                                                                    \
  const DLTensor name = dlrand_host_tensor(name##_at, type, rank, (int64_t[]){__VA_ARGS__})

static void shards(void) {
  TENSOR(shard, float, DLRAND_FLOAT32, 2, 7, 8);
  TENSOR(whole, float, DLRAND_FLOAT32, 2, 7, 30);
  const dlrand_param mean = dlrand_real(0), std = dlrand_real(1);
#include "guides/c_1.inc"
  dlrand_normal(context, &key, &whole, mean, std, NULL, &error);
  require(shard_at[8] == whole_at[38], "guides/c.md");
}

static void batches(void) {
  TENSOR(ids, int64_t, DLRAND_INT64, 1, 3);
  TENSOR(keys, uint64_t, DLRAND_UINT64, 2, 3, 2);
  TENSOR(out, float, DLRAND_FLOAT32, 2, 3, 50);
  ids_at[1] = 9;
#include "guides/c_2.inc"
  require(out_at[0] == out_at[100] && out_at[0] != out_at[50], "guides/c.md");

  const DLTensor logits = out;
  const dlrand_key epoch_key = key;
  const uint64_t samples_seen = 500000000000;
  TENSOR(tokens, int32_t, DLRAND_INT32, 1, 3);
#include "guides/c_3.inc"
  require(tokens_at[0] == tokens_at[2] && ids_at[0] == 209811400799, "guides/c.md");
}

static void streams(void) {
  TENSOR(out, float, DLRAND_FLOAT32, 1, 3);
#include "guides/rng_1.inc"
  require(out_at[0] != 0, "guides/rng.md");
#include "reference/generators_1.inc"
  require(out_at[0] == -0.028304616F, "reference/generators.md");
}

int main(void) {
  require(!dlrand_open(NULL, &context, &error) && !dlrand_make_key(context, NULL, 42, &key, &error),
          "README.md");
  shards();
  batches();
  streams();
  dlrand_close(context);
  puts("The manual's fragments ran.");
}
