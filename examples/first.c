#include <dlrand.h>

int main(void) {
  float x[2][3];
  const DLTensor out = dlrand_host_tensor(x, DLRAND_FLOAT32, 2, (int64_t[]){2, 3});
  dlrand_context *context = NULL;
  dlrand_key key;
  dlrand_error error = DLRAND_ERROR_INIT;
  if (dlrand_open(NULL, &context, &error) || dlrand_make_key(context, "philox", 42, &key, &error) ||
      dlrand_normal(context, &key, &out, dlrand_real(0), dlrand_real(1), NULL, &error))
    return fprintf(stderr, "%s\n", error.message), 1;
  printf("%f %f %f\n", x[0][0], x[0][1], x[0][2]); // -0.970190 0.194019 -1.235620, everywhere
  dlrand_close(context);
}
