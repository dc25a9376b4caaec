#include "work_queue.h"

#include <dlrand/float_mode.h>

enum {
  BLOCKS_PER_THREAD = 65536, // With less to do, waking a thread costs more than it saves.
  TURNS_PER_THREAD = 16,     // Enough that a slow thread does not hold up the rest.
};

uint32_t count_threads(const dlrand_device *device, int64_t cost) {
  const int64_t threads = cost / BLOCKS_PER_THREAD;
  if (threads > device->workers.max_threads) return device->workers.max_threads;
  return threads ? (uint32_t)threads : 1;
}

// It may run on any of the host's threads. The work is behind a pointer, so its arithmetic cannot
// move across the mode changes.
static void join(void *argument) {
  turns *shared = argument;
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  shared->work(shared, atomic_fetch_add(&shared->next_thread, 1));
  dlrand_leave_float_mode(mode);
}

static void host_task(void *argument, uint32_t task) {
  (void)task;
  join(argument);
}

void share_turns(dlrand_device *device, uint32_t threads, turns *shared) {
  atomic_init(&shared->next_item, 0);
  atomic_init(&shared->next_thread, 0);
  shared->items_per_turn = shared->items;
  if (threads < 2) {
    shared->work(shared, 0);
    return;
  }
  shared->items_per_turn = shared->items / ((int64_t)threads * TURNS_PER_THREAD) + 1;
  if (shared->items / shared->grain >= threads)
    shared->items_per_turn =
        (shared->items_per_turn + shared->grain - 1) / shared->grain * shared->grain;
  if (device->host.parallel_for)
    device->host.parallel_for(device->host.user, threads, host_task, shared);
  else
    pool_run(&device->workers, threads, join, shared);
}

bool take_turn(turns *shared, int64_t *first, int64_t *end) {
  *first = atomic_fetch_add(&shared->next_item, shared->items_per_turn);
  *end = shared->items - *first < shared->items_per_turn ? shared->items
                                                         : *first + shared->items_per_turn;
  return *first < shared->items;
}
