// Seeds once, draws, and resumes from a saved state. With mt19937 the values are those of
// torch.manual_seed(1234) and torch.randint(0, 256, (4,), dtype=torch.uint8).
#include <dlrand.h>

static dlrand_error error = DLRAND_ERROR_INIT;

static dlrand_status print_bytes(dlrand_context *context, dlrand_rng *rng) {
  uint8_t x[4];
  const DLTensor out = dlrand_host_tensor(x, DLRAND_UINT8, 1, (int64_t[]){4});
  const dlrand_options options = {.size = sizeof options, .rng = rng};
  const dlrand_status status =
      dlrand_randint(context, NULL, &out, dlrand_int(0), dlrand_int(256), &options, &error);
  if (status == DLRAND_OK) printf("%d %d %d %d\n", x[0], x[1], x[2], x[3]);
  return status;
}

int main(void) {
  dlrand_context *context = NULL;
  dlrand_rng *rng = NULL;
  const uint64_t seed = 1234;
  uint8_t state[5056];
  const bool failed =
      dlrand_open(NULL, &context, &error) ||
      dlrand_use_deterministic_algorithms(context, true, false, &error) ||
      dlrand_rng_create(context, "mt19937", &seed, &rng, &error) || print_bytes(context, rng) ||
      dlrand_rng_get_state(rng, state, sizeof state, &error) || print_bytes(context, rng) ||
      dlrand_rng_set_state(rng, state, dlrand_rng_state_size(rng), &error) ||
      print_bytes(context, rng); // The second line again.
  if (failed) fprintf(stderr, "%s\n", error.message);
  dlrand_rng_free(rng);
  dlrand_close(context);
  return failed;
}
