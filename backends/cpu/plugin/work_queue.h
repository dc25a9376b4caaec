// Sharing work among threads, which each take a chunk of items at a time.
#pragma once

#include "device.h"

typedef struct work_queue {
  int64_t items;
  int64_t grain; // A chunk starts at a multiple of it, if the items are enough for that.
  // Takes chunks until none is left. Each thread calls it once, in the default float mode, with a
  // number of its own that is below the thread count.
  void (*work)(struct work_queue *queue, uint32_t thread);
  int64_t chunk_items;
  _Atomic int64_t next_item;
  _Atomic uint32_t next_thread;
} work_queue;

// How many threads work of that size repays, in units of a block's time.
uint32_t count_threads(const dlrand_device *device, int64_t cost);

// The caller sets the first three fields.
void run_queue(dlrand_device *device, uint32_t threads, work_queue *queue);

// Gives the items from `first` up to `end`, unless none is left.
bool take_work(work_queue *queue, int64_t *first, int64_t *end);
