// Draws a layer's weights whole, then again as the uneven column shards that three workers would
// hold, and checks that the bytes are the same.
#include <dlrand.h>
#include <dlrand/error.h>

enum { ROWS = 7, COLUMNS = 30, WORKERS = 3 };
static const int64_t GLOBAL_SHAPE[] = {ROWS, COLUMNS};
static const int64_t EDGES[WORKERS + 1] = {0, 8, 19, COLUMNS};

static dlrand_status rebuild(dlrand_context *context, bool *equal, dlrand_error *error) {
  dlrand_key key;
  DLRAND_TRY(dlrand_make_key(context, "philox", 42, &key, error));
  DLRAND_TRY(dlrand_fold_in_string(context, &key, "encoder.weight", 14, &key, error));
  const dlrand_param mean = dlrand_real(0), std = dlrand_real(0.02);

  float whole[ROWS][COLUMNS], rebuilt[ROWS][COLUMNS] = {{0}};
  const DLTensor out = dlrand_host_tensor(whole, DLRAND_FLOAT32, 2, GLOBAL_SHAPE);
  DLRAND_TRY(dlrand_normal(context, &key, &out, mean, std, NULL, error));

  for (int worker = 0; worker < WORKERS; worker++) {
    const int64_t start = EDGES[worker], width = EDGES[worker + 1] - start;
    float local[ROWS * COLUMNS];
    const DLTensor shard = dlrand_host_tensor(local, DLRAND_FLOAT32, 2, (int64_t[]){ROWS, width});
    const dlrand_options box = {.size = sizeof box,
                                .global_shape = GLOBAL_SHAPE,
                                .offset = (int64_t[]){0, start},
                                .shard_rank = 2};
    DLRAND_TRY(dlrand_normal(context, &key, &shard, mean, std, &box, error));
    for (int row = 0; row < ROWS; row++)
      memcpy(&rebuilt[row][start], &local[row * width], (size_t)width * sizeof(float));
    printf("worker %d: %2d columns from %2d, starting with % f; the whole has % f there\n", worker,
           (int)width, (int)start, local[0], whole[0][start]);
  }
  *equal = memcmp((const char *)whole, (const char *)rebuilt, sizeof whole) == 0;
  return DLRAND_OK;
}

int main(void) {
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_context *context = NULL;
  bool equal = false;
  if (dlrand_open(NULL, &context, &error) || rebuild(context, &equal, &error))
    fprintf(stderr, "%s\n", error.message);
  else
    printf("The shards %s the whole %d x %d tensor, byte for byte.\n",
           equal ? "equal" : "DO NOT equal", ROWS, COLUMNS);
  dlrand_close(context);
  return !equal;
}
