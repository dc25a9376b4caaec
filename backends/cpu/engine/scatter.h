// Copying a tile's values from their slots to the output.
#ifndef DLRAND_CPU_ENGINE_SCATTER_H
#define DLRAND_CPU_ENGINE_SCATTER_H

#include "tile.h"

void scatter(const struct tile *tile);

#endif
