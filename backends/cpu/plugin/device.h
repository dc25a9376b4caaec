// An open CPU device: its instruction set and its threads.
#ifndef DLRAND_CPU_PLUGIN_DEVICE_H
#define DLRAND_CPU_PLUGIN_DEVICE_H

#include "common/backend.h"
#include "isa.h"
#include "pool.h"

struct dlrand_device {
  dlrand_host host;
  const struct isa *isa;
  pool workers; // Its thread limit holds for the host's pool too.
};

#endif
