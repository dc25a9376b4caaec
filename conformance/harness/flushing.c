#include "flushing.h"

void excuse_subnormals(const trial *attempt, unsigned char *expected, unsigned char *actual) {
  const ref_request *model = &attempt->model;
  ref_tensor right = model->out, given = right;
  right.memory = expected;
  given.memory = actual;
  const int64_t width = ref_sample_rank(model) < right.rank ? right.shape[right.rank - 1] : 1;
  const int64_t count = ref_element_count(&right);
  int64_t excused = -1;
  for (int64_t number = 0; number < count; number++) {
    int64_t at[REF_MAX_RANK];
    ref_coordinates(&right, number, at);
    if (ref_load(&right, at) == ref_load(&given, at)) continue;
    if (number / width != excused && !ref_involves_subnormal(model, number / width)) return;
    excused = number / width;
    ref_store(&given, at, ref_load(&right, at));
  }
}
