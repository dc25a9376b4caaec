// The parallel extension.
#include "work_queue.h"

typedef struct host_job {
  work_queue queue; // First, so that its pointer converts back.
  void (*task)(void *argument, uint32_t i);
  void *argument;
} host_job;

static void work_on_tasks(work_queue *queue, uint32_t thread) {
  (void)thread;
  const host_job *job = (const host_job *)queue;
  for (int64_t first = 0, end = 0; take_work(queue, &first, &end);)
    for (; first < end; first++) job->task(job->argument, (uint32_t)first);
}

static void parallel_for(dlrand_device *device, uint32_t count,
                         void (*task)(void *argument, uint32_t i), void *argument) {
  host_job job = {{.items = count, .grain = 1, .work = work_on_tasks}, task, argument};
  const uint32_t most = device->workers.max_threads;
  run_queue(device, count < most ? count : most, &job.queue);
}

const dlrand_parallel LENT_THREADS = {sizeof LENT_THREADS, 0, parallel_for};
