// Between tensors' dtypes and the floats or doubles that samplers compute in.
#pragma once

#include "ciphers/cipher.h"
#include "engine/gather.h"

#define read_reals ISA_SYMBOL(read_reals)
#define gather_reals ISA_SYMBOL(gather_reals)
#define view_reals ISA_SYMBOL(view_reals)
#define narrow_reals ISA_SYMBOL(narrow_reals)
#define narrow_counts ISA_SYMBOL(narrow_counts)
#define narrow_words ISA_SYMBOL(narrow_words)

// As gather.h's read_strided and gather_f32 or gather_f64, but in vectors where they can be.
// gather_reals also adds to the plan's tallies, so a tile calls it once for a parameter.
void read_reals(const char *from, int64_t step, DLDataType dtype, int64_t count, bool wide,
                void *to);
void gather_reals(const struct tile *tile, int param, bool wide, void *slots);

// The parameter's own memory, at any alignment, if it is what gather_reals would give. Otherwise it
// gathers into `slots`, and returns that.
const char *view_reals(const struct tile *tile, int param, bool wide, void *slots);

// To a 16-bit format, in whole pairs of vectors. `to` may be `values`.
void narrow_reals(const float *values, int64_t count, dlrand_format format, char *to);

// To integers of that many bytes, in whole vectors.
void narrow_counts(const double *counts, int64_t count, dlrand_output out, int64_t bytes, char *to);

// Writes the low 8 or 16 bits of each slot's word to the tile's values.
void narrow_words(const struct tile *tile, const uint32_t *words);
