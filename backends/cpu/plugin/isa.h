// Choosing the instruction set.
#ifndef DLRAND_CPU_PLUGIN_ISA_H
#define DLRAND_CPU_PLUGIN_ISA_H

#include "generators/generator.h"

#include <dlrand/error.h>

struct isa {
  const char *name;
  bool (*runs_here)(void);
  uint32_t device_flags;
  const struct generator *const *generators; // By id.
};

// The one that DLRAND_CPU_ISA names, or else the best that this processor runs.
dlrand_status choose_isa(const struct isa **chosen, dlrand_error *error);

dlrand_text processor_name(void);

#endif
