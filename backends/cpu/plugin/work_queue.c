#include "work_queue.h"

#include <dlrand/float_mode.h>

enum {
  BLOCKS_PER_THREAD = 65536, // With less to do, waking a thread costs more than it saves.
  CHUNKS_PER_THREAD = 16,    // Enough that a slow thread does not hold up the rest.
};

uint32_t count_threads(const dlrand_device *device, int64_t cost) {
  const int64_t threads = cost / BLOCKS_PER_THREAD;
  if (threads > device->workers.max_threads) return device->workers.max_threads;
  return threads ? (uint32_t)threads : 1;
}

// It may run on any of the host's threads. The work is behind a pointer, so its arithmetic cannot
// move across the mode changes.
static void join(void *argument) {
  work_queue *queue = argument;
  const dlrand_float_mode mode = dlrand_enter_float_mode();
  queue->work(queue, atomic_fetch_add(&queue->next_thread, 1));
  dlrand_leave_float_mode(mode);
}

static void host_task(void *argument, uint32_t task) {
  (void)task;
  join(argument);
}

void run_queue(dlrand_device *device, uint32_t threads, work_queue *queue) {
  atomic_init(&queue->next_item, 0);
  atomic_init(&queue->next_thread, 0);
  queue->chunk_items = queue->items;
  if (threads < 2) {
    queue->work(queue, 0);
    return;
  }
  queue->chunk_items = queue->items / ((int64_t)threads * CHUNKS_PER_THREAD) + 1;
  if (queue->items / queue->grain >= threads)
    queue->chunk_items = (queue->chunk_items + queue->grain - 1) / queue->grain * queue->grain;
  if (device->host.parallel_for)
    device->host.parallel_for(device->host.user, threads, host_task, queue);
  else
    pool_run(&device->workers, threads, join, queue);
}

bool take_work(work_queue *queue, int64_t *first, int64_t *end) {
  *first = atomic_fetch_add(&queue->next_item, queue->chunk_items);
  *end = queue->items - *first < queue->chunk_items ? queue->items : *first + queue->chunk_items;
  return *first < queue->items;
}
