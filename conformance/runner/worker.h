// The only code that runs beside a plugin. A worker loads it on the first order and keeps it open.
#pragma once

#include "cases/catalogue.h"
#include "claims.h"

typedef struct worker_order {
  // NULL asks for the plugin's claims. The worker is a fork, so the pointer holds there too.
  const test_case *test;
  uint64_t then_close; // Closing is part of the last case, so that its faults are reported.
} worker_order;

typedef struct worker_reply {
  uint32_t passed;
  failure why;
  claims stated;
} worker_reply;

// A body for child_start. Its argument is the backend's name.
void worker_serve(int channel, const void *backend_name);
