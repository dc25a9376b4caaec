// What `mt19937` takes, beyond the sets that it shares with philox.
#include "building.h"

void mt19937_randint_params(ref_type type, param_list *list) {
  enum { TWO_WORDS = 1 << 28 };
  randint_params(type, list);
  if (ref_type_size(type) < 4) return;
  ADD(list, "under-28-bits", ACCEPTED, integer_scalar(5), integer_scalar(TWO_WORDS + 4));
  ADD(list, "28-bits", ACCEPTED, integer_scalar(5), integer_scalar(TWO_WORDS + 5));
  ADD(list, "28-bits-inclusive", ACCEPTED, integer_scalar(5), integer_scalar(TWO_WORDS + 4))
      ->flags = DLRAND_INCLUSIVE_HIGH;
}

void mt19937_permutation_params(ref_type type, param_list *list) {
  add_small_counts(type, (param_value[REF_MAX_PARAMS]){{0}}, list);
  if (ref_type_size(type) >= 4)
    vary((varied){list, 0, ""}, "too-long", UNSUPPORTED, integer_scalar(214748364));
}
