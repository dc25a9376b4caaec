// Cutting a patch into tiles, and finding each tile's blocks.
#ifndef DLRAND_CPU_ENGINE_TILING_H
#define DLRAND_CPU_ENGINE_TILING_H

#include "tile.h"

// Writes every element of the patch.
void fill_patch(const struct plan *plan, const struct sampler *sampler, struct patch patch);

#endif
