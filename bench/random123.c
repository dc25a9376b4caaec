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
  const task *job = argument;
  uint32_t *out = host_output(job);
  for (int64_t i = 0, count = job->elements; i + 4 <= count; i += 4)
    memcpy(out + i, block_at(i).v, 4 * sizeof *out);
}

static void run_uniform(const void *argument) {
  const task *job = argument;
  const float low = (float)job->params[0].value.f64, span = (float)job->params[1].value.f64 - low;
  float *out = host_output(job);
  for (int64_t i = 0, count = job->elements; i + 4 <= count; i += 4) {
    const philox4x32_ctr_t block = block_at(i);
    for (int lane = 0; lane < 4; lane++)
      out[i + lane] = (float)(block.v[lane] & 0xffffff) * 0x1p-24F * span + low;
  }
}

static dlrand_text start(const char *device) {
  (void)device;
  return (dlrand_text){"philox4x32, a block at a time"};
}

static size_t enter(const peer *self, const task *job, contender *field) {
  (void)self;
  const bool bits = job->work->op == DLRAND_OP_BITS;
  *field = (contender){.run = bits ? run_bits : run_uniform, .task = job};
  return bits || (job->work->op == DLRAND_OP_UNIFORM && job->work->type == DLRAND_FLOAT32);
}

const peer RANDOM123_PEER = {"Random123", start, enter, 0};
