// Cutting a patch into tiles, and finding each tile's blocks.
#ifndef DLRAND_CPU_ENGINE_TILING_H
#define DLRAND_CPU_ENGINE_TILING_H

#include "tile.h"

// Writes every element of the patches from `first` up to `end`.
void fill_patches(const struct plan *plan, const struct sampler *sampler, int64_t first,
                  int64_t end);

#endif
