// The Mersenne Twister's `uniform` and `normal`.
#include "mt19937.h"

enum { GROUP = 16, PAIRS = GROUP / 2 };

typedef struct float_job {
  dlrand_mt19937_state *state;
  element_list out;
  dlrand_format format;
  double first, second; // The op's parameters.
} float_job;

DLRAND_FN void fill_uniform32(float_job job) {
  const float low = (float)job.first, span = (float)job.second - low;
  const float high = dlrand_round((float)job.second, job.format);
  const uint32_t low_bits = dlrand_narrow(low, job.format);
  for (uint64_t i = 0; i < job.out.count; i++) {
    const float unit = dlrand_unit32(next_word(job.state), DLRAND_FORMAT_F32);
    const uint32_t bits = dlrand_narrow(dlrand_fma32(unit, span, low), job.format);
    store_element(&job.out, i, dlrand_widen(bits, job.format) == high ? low_bits : bits);
  }
}

DLRAND_FN void fill_uniform64(float_job job) {
  const double low = job.first, high = job.second;
  for (uint64_t i = 0; i < job.out.count; i++) {
    const double y = dlrand_fma64(dlrand_unit64(next_long(job.state)), high - low, low);
    store_element(&job.out, i, dlrand_bits64(y == high ? low : y));
  }
}

// PyTorch's uniforms are a draw's low bits, and the kernel's angles are its top bits.
DLRAND_FN dlrand_pair32 normal_pair32(uint32_t radius, uint32_t angle) {
  const float log = dlrand_log32(1 - dlrand_unit32(radius, DLRAND_FORMAT_F32));
  return dlrand_box_muller32(dlrand_sqrt32(dlrand_mul32(log, -2)), angle << 8);
}

DLRAND_FN dlrand_pair64 normal_pair64(uint64_t radius, uint64_t angle) {
  const double log = dlrand_log64(1 - dlrand_unit64(radius));
  return dlrand_box_muller64(dlrand_sqrt64(dlrand_mul64(log, -2)), angle << 11);
}

DLRAND_FN uint64_t scaled32(const float_job *job, float z) {
  return dlrand_narrow(dlrand_fma32(z, (float)job->second, (float)job->first), job->format);
}

DLRAND_FN uint64_t scaled64(const float_job *job, double z) {
  const double y = dlrand_fma64(z, job->second, job->first);
  return job->format == DLRAND_FORMAT_F64 ? dlrand_bits64(y) : dlrand_narrow((float)y, job->format);
}

DLRAND_FN void fill_few_normals(float_job job) {
  dlrand_mt19937_state *state = job.state;
  for (uint64_t i = 0; i < job.out.count; i++) {
    dlrand_pair64 z = {dlrand_as_f64(state->cached), 0};
    if (!state->has_cached) {
      const uint64_t angle = next_long(state);
      z = normal_pair64(next_long(state), angle);
    }
    state->cached = dlrand_bits64(z.second);
    state->has_cached = !state->has_cached;
    store_element(&job.out, i, scaled64(&job, z.first));
  }
}

DLRAND_FN uint64_t next_draw(const float_job *job) {
  return job->format == DLRAND_FORMAT_F64 ? next_long(job->state) : next_word(job->state);
}

DLRAND_FN void fill_group(const float_job *job, uint64_t start) {
  uint64_t draws[GROUP];
  for (int j = 0; j < GROUP; j++) draws[j] = next_draw(job);
  for (uint64_t j = 0; j < PAIRS; j++)
    if (job->format == DLRAND_FORMAT_F64) {
      const dlrand_pair64 z = normal_pair64(draws[j], draws[j + PAIRS]);
      store_element(&job->out, start + j, scaled64(job, z.first));
      store_element(&job->out, start + j + PAIRS, scaled64(job, z.second));
    } else {
      const dlrand_pair32 z = normal_pair32((uint32_t)draws[j], (uint32_t)draws[j + PAIRS]);
      store_element(&job->out, start + j, scaled32(job, z.first));
      store_element(&job->out, start + j + PAIRS, scaled32(job, z.second));
    }
}

DLRAND_FN void fill_grouped_normals(float_job job) {
  const uint64_t count = job.out.count;
  for (uint64_t start = 0; start < count; start += GROUP) {
    if (count - start < GROUP) {
      if (job.out.bits > 16)
        for (uint64_t i = start; i < count; i++) (void)next_draw(&job);
      start = count - GROUP;
    }
    fill_group(&job, start);
  }
}

// A scalar's element is never read.
static double scalar_value(dlrand_param param) {
  return dlrand_real_value(&param, &param.value);
}

void fill_mt19937_floats(dlrand_mt19937_state *state, const dlrand_request *request) {
  const float_job job = {state, list_elements(request->out), dlrand_format_of(request->out->dtype),
                         scalar_value(request->params[0]), scalar_value(request->params[1])};
  if (request->op == DLRAND_OP_NORMAL && job.out.count < GROUP)
    fill_few_normals(job);
  else if (request->op == DLRAND_OP_NORMAL)
    fill_grouped_normals(job);
  else if (job.format == DLRAND_FORMAT_F64)
    fill_uniform64(job);
  else
    fill_uniform32(job);
}
