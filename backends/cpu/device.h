// An open CPU device: its instruction set and its threads.
#ifndef DLRAND_CPU_DEVICE_H
#define DLRAND_CPU_DEVICE_H

#include "isa.h"
#include "pool.h"

struct dlrand_device {
  const isa *path;
  dlrand_host host;
  pool workers; // Its thread limit holds for the host's pool too.
};

dlrand_status describe_device(uint32_t index, dlrand_device_info *info, dlrand_error *error);
dlrand_status open_device(const dlrand_open_args *args, dlrand_device **device,
                          dlrand_error *error);
void close_device(dlrand_device *device);

#endif
