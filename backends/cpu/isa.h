// Choosing the instruction set.
#ifndef DLRAND_CPU_ISA_H
#define DLRAND_CPU_ISA_H

#include "batch.h"
#include "tile.h"

// For an op and an output type that it can write.
typedef sampler sampler_finder(generator_id id, uint32_t op, dlrand_type type);
sampler_finder scalar_find_sampler, avx2_find_sampler, avx512_find_sampler;

typedef row_sampler *row_sampler_finder(generator_id id, row_method kind, bool wide);
row_sampler_finder scalar_find_row_sampler, avx2_find_row_sampler, avx512_find_row_sampler;

typedef struct isa {
  const char *name;
  bool (*runs_here)(void);
  sampler_finder *find_sampler;
  row_sampler_finder *find_row_sampler;
} isa;

// The one that DLRAND_CPU_ISA names, or else the best that this processor runs.
dlrand_status choose_isa(const isa **chosen, dlrand_error *error);

dlrand_text processor_name(void);

#endif
