// A framework's own fused kernel: noise, ReLU and dropout in one pass, with no tensor of random
// numbers. It gives the bits that the plugin's unfused ops do. The same calls compile in a CUDA or
// OpenCL kernel, with the thread's index in place of the loop.
#include <dlrand.h>
#include <dlrand/kernel/elements.h>

enum { LENGTH = 10000 };
static const float STD = 0.1F;
static const double KEEP = 0.9;

static float relu(float x) {
  return x > 0 ? x : 0;
}

static dlrand_stream stream_of(const dlrand_key *key) {
  return (dlrand_stream){key->words.u64[0], key->words.u64[1], 0};
}

static void noisy_relu_dropout(dlrand_stream noise, dlrand_stream mask, const float *x, float *y) {
  for (uint64_t i = 0; i < LENGTH; i++) {
    const float noisy = dlrand_normal32_at(noise, i, x[i], STD, DLRAND_FORMAT_F32);
    y[i] = dlrand_bernoulli_at(mask, i, dlrand_bits64(KEEP)) ? relu(noisy) : 0;
  }
}

int main(void) {
  static float x[LENGTH], fused[LENGTH], noisy[LENGTH];
  static bool kept[LENGTH];
  for (int i = 0; i < LENGTH; i++) x[i] = (float)(i % 7 - 2) / 8;
  const int64_t length = LENGTH;
  const DLTensor means = dlrand_host_tensor(x, DLRAND_FLOAT32, 1, &length);
  const DLTensor noise = dlrand_host_tensor(noisy, DLRAND_FLOAT32, 1, &length);
  const DLTensor mask = dlrand_host_tensor(kept, DLRAND_BOOL, 1, &length);

  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_context *context = NULL;
  dlrand_key keys[2];
  const bool failed = dlrand_open(NULL, &context, &error) ||
                      dlrand_make_key(context, NULL, 42, keys, &error) ||
                      dlrand_split(context, keys, 2, keys, &error) ||
                      dlrand_normal(context, &keys[0], &noise, dlrand_tensor(&means),
                                    dlrand_real(STD), NULL, &error) ||
                      dlrand_bernoulli(context, &keys[1], &mask, dlrand_real(KEEP), NULL, &error);
  dlrand_close(context);
  if (failed) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }

  noisy_relu_dropout(stream_of(&keys[0]), stream_of(&keys[1]), x, fused);
  for (int i = 0; i < LENGTH; i++) {
    if (dlrand_bits32(fused[i]) == dlrand_bits32(kept[i] ? relu(noisy[i]) : 0)) continue;
    printf("Element %d differs.\n", i);
    return 1;
  }
  printf("All %d values equal the plugin's, bit for bit.\n", LENGTH);
}
