// Included once for each width, so nothing in this folder has an include guard.

#define DR_SLOTS(array) (array).DR_EITHER(f32, f64)

// Brings `count` values to the output's dtype where they are, and returns the bytes of one.
static int64_t DR_OWN(narrow_in_place)(DR_SCALAR *values, int64_t count, dlrand_format format) {
  if (DR_WIDE || format == DLRAND_FORMAT_F32) return sizeof *values;
  narrow_reals((const float *)values, count, format, (char *)values);
  return 2;
}

#include "correlate.h"
#include "dirichlet.h"
#include "search.h"
