// Normals and exponentials, which are long chains of dependent operations. A path takes them from
// woven/ if it has the registers for that, and else from passes/.
//
// Each writes attempt 0 of the span in slot order, in whole pairs of groups and at any alignment.
// Only a run may be longer than a tile. No value is kept within its format's range.
#ifndef DLRAND_CPU_SAMPLERS_TRANSFORMS_H
#define DLRAND_CPU_SAMPLERS_TRANSFORMS_H

#include "ciphers/philox.h"

#define scaled_normals ISA_SYMBOL(scaled_normals)
#define scaled_exponentials ISA_SYMBOL(scaled_exponentials)

void scaled_normals(const block_span *span, uint32_t domain, double mean, double std,
                    dlrand_format format, char *values);

void scaled_exponentials(const block_span *span, uint32_t domain, double scale, bool wide,
                         char *values);

// Adding -0 changes no value, and adding 0 would change -0.
static inline void draw_normals(const block_span *span, uint32_t domain, bool wide,
                                uint32_t *values) {
  scaled_normals(span, domain, -0.0, 1, wide ? DLRAND_FORMAT_F64 : DLRAND_FORMAT_F32,
                 (char *)values);
}

static inline void draw_exponentials(const block_span *span, uint32_t domain, bool wide,
                                     uint32_t *values) {
  scaled_exponentials(span, domain, 1, wide, (char *)values);
}

#endif
