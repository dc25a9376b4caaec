// The one file that is compiled for each variant, with VARIANT defined.
#include "variant.h"

bool built_as(variant candidate) {
  return candidate == VARIANT;
}
