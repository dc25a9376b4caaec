// The measuring extension, between libdlrand and its own CPU plugin. It is not installed, and is no
// part of the contract. The plugin notes each parameter's range as it reads it, which saves the
// checks a pass over that memory.
#pragma once

#include <dlrand/abi.h>

#include <stdbool.h>

#define DLRAND_MEASURING_EXTENSION "dlrand.private.measuring"
#define DLRAND_MEASURING_REVISION 1 // Any change to this file takes a new one.

// If it is known, the parameter is float32 or float64, has no NaN, and has these two elements. A
// zero may have either sign.
typedef struct dlrand_measured_range {
  bool is_known;
  double least, greatest;
} dlrand_measured_range;

typedef struct dlrand_measuring {
  // As the generator's own `generate`, but it needs the default float mode. `ranges` has an entry
  // for each parameter, and those that are not measured stay as they are.
  dlrand_status (*generate)(dlrand_device *device, const dlrand_generator *generator,
                            const dlrand_request *request, dlrand_measured_range *ranges,
                            dlrand_error *error);
} dlrand_measuring;
