// Serving an op over rows: its threads, and the scratch for their tables.
#ifndef DLRAND_CPU_PLUGIN_ROW_REQUESTS_H
#define DLRAND_CPU_PLUGIN_ROW_REQUESTS_H

#include "device.h"

// As `serve`, for a request that is valid and not empty.
dlrand_status serve_rows(dlrand_device *device, const dlrand_request *request,
                         uint64_t *scratch_bytes, dlrand_error *error);

#endif
