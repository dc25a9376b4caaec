// Shape parameters at or near a limit of their law, and so outside a plugin's range. The plugin
// gets the nearest value that it takes, and where a shape is 0 the library then writes the limit.
// All here needs the default float mode.
#pragma once

#include "call/staging.h"

#define DLRAND_LEAST_SHAPE 0x1p-60
#define DLRAND_MOST_SHAPE 0x1p60

// In beta and dirichlet shapes compete. Beside one this large, raising another to the least shape
// changes at most 2^-32 of the law.
#define DLRAND_LEAST_RIVAL 0x1p-28

// Whether the op has such a parameter.
bool dlrand_has_limit_laws(uint32_t op);

// The value that the plugin gets for that parameter.
double dlrand_nearest_in_range(uint32_t op, uint32_t param, double value);

// `params` has all of the op's, and may be invalid.
void dlrand_move_scalars_into_range(uint32_t op, dlrand_param *params);

// Makes float64 copies of a host tensor: `original` as it is, and `moved` on the call's device.
dlrand_status dlrand_move_tensor_into_range(const draw_call *call, uint32_t param,
                                            const DLTensor *tensor, temporary *original,
                                            temporary *moved, dlrand_error *error);

// `shapes` has a float64 host tensor for each parameter that may hold a 0, and otherwise NULL.
dlrand_status dlrand_write_limits(const draw_call *call, const DLTensor *const shapes[2],
                                  dlrand_error *error);
