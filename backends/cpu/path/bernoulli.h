// bernoulli's mask, which dropout shares.
#ifndef DLRAND_CPU_BERNOULLI_H
#define DLRAND_CPU_BERNOULLI_H

#include "path.h"

#define read_chances PATH_SYMBOL(read_chances)
#define draw_flags PATH_SYMBOL(draw_flags)

// Returns whether p varies over the tile. If not, it sets only the first entry.
bool read_chances(const tile *piece, int param, double *p);

// Writes a byte of 0 or 1 for each slot of whole groups, and returns how many.
int64_t draw_flags(const tile *piece, const double *p, bool vary, uint8_t *flags);

#endif
