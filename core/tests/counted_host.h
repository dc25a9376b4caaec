// An allocator that counts its blocks, and fails on demand.
#pragma once

#include <dlrand/abi.h>

#include <stdatomic.h>
#include <stdlib.h>

enum { NEVER = 1 << 30 };

// The call that finds the countdown at 0 fails.
static atomic_int allocation_countdown = NEVER, live_blocks;

static inline void *allocate(void *user, uint64_t bytes) {
  (void)user;
  if (allocation_countdown-- == 0) return NULL;
  live_blocks++;
  return malloc(bytes);
}

static inline void release(void *user, void *memory) {
  (void)user;
  live_blocks--;
  free(memory);
}

static const dlrand_host COUNTING = {sizeof COUNTING, 0, NULL, allocate, release, NULL};
