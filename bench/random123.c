// Random123, the Philox authors' library, in a plain loop.
#include "peers.h"

#include <Random123/philox.h>

#include <string.h>

static philox4x32_ctr_t block_at(int64_t element) {
  return philox4x32((philox4x32_ctr_t){{(uint32_t)(element / 4)}},
                    (philox4x32_key_t){{BENCH_SEED}});
}

// Both loops round the length down to whole blocks.
static void run_bits(const void *argument) {
  const bench_task *task = argument;
  uint32_t *out = host_output(task);
  for (int64_t i = 0, count = task->elements; i + 4 <= count; i += 4)
    memcpy(out + i, block_at(i).v, 4 * sizeof *out);
}

static void run_uniform(const void *argument) {
  const bench_task *task = argument;
  const float low = (float)task->params[0].value.f64, span = (float)task->params[1].value.f64 - low;
  float *out = host_output(task);
  for (int64_t i = 0, count = task->elements; i + 4 <= count; i += 4) {
    const philox4x32_ctr_t block = block_at(i);
    for (int lane = 0; lane < 4; lane++)
      out[i + lane] = (float)(block.v[lane] & 0xffffff) * 0x1p-24F * span + low;
  }
}

static dlrand_text start(const char *device) {
  (void)device;
  return (dlrand_text){"philox4x32, a block at a time"};
}

static size_t enter(const peer *self, const bench_task *task, contender *contenders) {
  (void)self;
  const bool bits = task->workload->op == DLRAND_OP_BITS;
  *contenders = (contender){.run = bits ? run_bits : run_uniform, .task = task};
  return bits ||
         (task->workload->op == DLRAND_OP_UNIFORM && task->workload->type == DLRAND_FLOAT32);
}

const peer RANDOM123_PEER = {"Random123", start, enter, 0};
