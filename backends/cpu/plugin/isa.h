// Choosing the instruction set.
#ifndef DLRAND_CPU_PLUGIN_ISA_H
#define DLRAND_CPU_PLUGIN_ISA_H

#include "engine/batch.h"
#include "engine/tile.h"

// For an op and an output type that it can write.
typedef struct sampler sampler_finder(generator_id id, uint32_t op, dlrand_type type);
typedef row_sampler *row_sampler_finder(generator_id id, row_algorithm algorithm, bool wide);
// For a valid request. It writes nothing and returns false if the run needs a plan after all.
typedef bool short_run_filler(const dlrand_request *request, const contiguous_run *run);

#define DECLARE_ISA(name)                                                                          \
  sampler_finder name##_find_sampler;                                                              \
  row_sampler_finder name##_find_row_sampler;                                                      \
  short_run_filler name##_fill_short_run

DECLARE_ISA(scalar);
DECLARE_ISA(avx2);
DECLARE_ISA(avx512);
DECLARE_ISA(neon);

struct isa {
  const char *name;
  bool (*runs_here)(void);
  uint32_t device_flags;
  sampler_finder *find_sampler;
  row_sampler_finder *find_row_sampler;
  short_run_filler *fill_short_run;
};

// The one that DLRAND_CPU_ISA names, or else the best that this processor runs.
dlrand_status choose_isa(const struct isa **chosen, dlrand_error *error);

dlrand_text processor_name(void);

#endif
