// Normals and exponentials, which are long chains of dependent operations. The general loops are
// *staged*: they take a tile's words through one short part of the chain at a time.
//
// Each writes attempt 0 of the span in slot order, in whole pairs of groups and at any alignment.
// Only a run may be longer than a tile. No value is kept within its format's range.
#pragma once

#include "ciphers/cipher.h"

#define staged_normals ISA_SYMBOL(staged_normals)
#define staged_exponentials ISA_SYMBOL(staged_exponentials)

void staged_normals(const block_span *span, uint32_t domain, double mean, double std,
                    dlrand_format format, char *values);
void staged_exponentials(const block_span *span, uint32_t domain, double scale, bool wide,
                         char *values);

static inline void scaled_normals(const block_span *span, uint32_t domain, double mean, double std,
                                  dlrand_format format, char *values) {
  (span->cipher->normals ? span->cipher->normals : staged_normals)(span, domain, mean, std, format,
                                                                   values);
}

static inline void scaled_exponentials(const block_span *span, uint32_t domain, double scale,
                                       bool wide, char *values) {
  (span->cipher->exponentials ? span->cipher->exponentials
                              : staged_exponentials)(span, domain, scale, wide, values);
}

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
