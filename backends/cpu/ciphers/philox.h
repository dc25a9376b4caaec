// Philox-4x32-10 as a source of blocks.
#ifndef DLRAND_CPU_CIPHERS_PHILOX_H
#define DLRAND_CPU_CIPHERS_PHILOX_H

#include "cipher.h"

#define draw_philox ISA_SYMBOL(draw_philox)
#define write_philox ISA_SYMBOL(write_philox)

// These are the `draw` and `write_blocks` of a cipher.
void draw_philox(const block_span *span, uint32_t domain, void *words);
bool write_philox(const struct tile *tile);

#endif
