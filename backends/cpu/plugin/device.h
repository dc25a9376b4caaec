// An open CPU device: its instruction set and its threads.
#ifndef DLRAND_CPU_PLUGIN_DEVICE_H
#define DLRAND_CPU_PLUGIN_DEVICE_H

#include "common/backend.h"
#include "isa.h"
#include "pool.h"

struct dlrand_device {
  const struct isa *isa;
  dlrand_host host;
  pool workers; // Its thread limit holds for the host's pool too.
};

#endif
