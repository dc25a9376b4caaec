// PyTorch's CPU generator. Each word depends on the last, so it runs on one thread.
#include "generator.h"

#include <dlrand/mt19937.h>

_Static_assert(sizeof(dlrand_mt19937_state) == DLRAND_MT19937_STATE_BYTES, "PyTorch's layout");

enum { WORDS = DLRAND_MT19937_WORDS, MIDDLE = 397 };

static uint64_t twisted(uint64_t word, uint64_t following, uint64_t middle) {
  const uint64_t x = (word & 0x80000000U) | (following & 0x7fffffffU);
  return middle ^ x >> 1 ^ ((0 - (x & 1)) & 0x9908b0dfU);
}

DLRAND_NOINLINE static void twist(dlrand_mt19937_state *state) {
  uint64_t *w = state->words;
  for (int i = 0; i < WORDS - MIDDLE; i++) w[i] = twisted(w[i], w[i + 1], w[i + MIDDLE]);
  for (int i = WORDS - MIDDLE; i < WORDS - 1; i++)
    w[i] = twisted(w[i], w[i + 1], w[i + MIDDLE - WORDS]);
  w[WORDS - 1] = twisted(w[WORDS - 1], w[0], w[MIDDLE - 1]);
  state->left = WORDS;
  state->next = 0;
}

DLRAND_FN uint32_t next_word(dlrand_mt19937_state *state) {
  if (--state->left == 0) twist(state);
  uint32_t y = (uint32_t)state->words[state->next++];
  y ^= y >> 11;
  y ^= y << 7 & 0x9d2c5680U;
  y ^= y << 15 & 0xefc60000U;
  return y ^ y >> 18;
}

DLRAND_FN uint64_t next_long(dlrand_mt19937_state *state) {
  const uint64_t high = next_word(state);
  return high << 32 | next_word(state);
}

// An output's elements by their place in row-major order.
typedef struct element_list {
  const DLTensor *tensor;
  char *first;
  uint64_t count;
  int bits;
  bool dense;
} element_list;

static element_list list_elements(const DLTensor *tensor) {
  element_list list = {tensor, dlrand_first_element(tensor), 1, tensor->dtype.bits, true};
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    if (tensor->shape[axis] > 1 && (uint64_t)dlrand_stride(tensor, axis) != list.count)
      list.dense = false;
    list.count *= (uint64_t)tensor->shape[axis];
  }
  return list;
}

DLRAND_NOINLINE static char *strided_element(const DLTensor *tensor, uint64_t place) {
  int64_t offset = 0;
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    const uint64_t extent = (uint64_t)tensor->shape[axis];
    offset += (int64_t)(place % extent) * dlrand_byte_stride(tensor, axis);
    place /= extent;
  }
  return dlrand_first_element(tensor) + offset;
}

DLRAND_FN char *element_at(const element_list *list, uint64_t place) {
  return list->dense ? list->first + place * (uint64_t)(list->bits / 8)
                     : strided_element(list->tensor, place);
}

// Keeps as many low bits as an element has.
DLRAND_FN void store_element(const element_list *list, uint64_t place, uint64_t bits) {
  char *address = element_at(list, place);
  switch (list->bits) {
    case 8: memcpy(address, &bits, 1); break;
    case 16: memcpy(address, &bits, 2); break;
    case 32: memcpy(address, &bits, 4); break;
    default: memcpy(address, &bits, 8);
  }
}

static void seed_state(const dlrand_request *request) {
  const uint64_t seed = request->params[0].value.u64;
  const element_list out = list_elements(request->out);
  for (uint64_t i = 0; i < out.count; i++)
    store_element(&out, i, out.bits == 32 && i % 2 ? seed >> 32 : seed);
  if (!request->state) return;
  dlrand_mt19937_state state = {.seed = seed, .left = 1, .seeded = 1};
  uint32_t word = (uint32_t)seed;
  for (uint32_t i = 0; i < WORDS; i++) {
    state.words[i] = word;
    word = 1812433253U * (word ^ word >> 30) + i + 1;
  }
  memcpy(dlrand_first_element(request->state), &state, sizeof state);
}

static void fill_randint(dlrand_mt19937_state *state, const dlrand_request *request) {
  const element_list out = list_elements(request->out);
  const uint64_t low = request->params[0].value.u64;
  const uint64_t range = // 0 stands for 2^64.
      request->params[1].value.u64 - low + (request->flags & DLRAND_INCLUSIVE_HIGH ? 1 : 0);
  for (uint64_t i = 0; i < out.count; i++)
    if (!range)
      store_element(&out, i, next_long(state));
    else if (range >> 28)
      store_element(&out, i, low + next_long(state) % range);
    else
      store_element(&out, i, low + next_word(state) % (uint32_t)range);
}

static void fill_permutation(dlrand_mt19937_state *state, const dlrand_request *request) {
  const element_list out = list_elements(request->out);
  for (uint64_t i = 0; i < out.count; i++) store_element(&out, i, i);
  for (uint64_t i = 0; i + 1 < out.count; i++) {
    const uint64_t other = i + next_word(state) % (uint32_t)(out.count - i);
    const uint64_t held = dlrand_load_unsigned(element_at(&out, i), out.bits);
    store_element(&out, i, dlrand_load_unsigned(element_at(&out, other), out.bits));
    store_element(&out, other, held);
  }
}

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

DLRAND_NOINLINE static void fill_floats(dlrand_mt19937_state *state,
                                        const dlrand_request *request) {
  const float_job job = {state, list_elements(request->out), dlrand_format_of(request->out->dtype),
                         dlrand_scalar_real(&request->params[0]),
                         dlrand_scalar_real(&request->params[1])};
  if (request->op == DLRAND_OP_NORMAL && job.out.count < GROUP)
    fill_few_normals(job);
  else if (request->op == DLRAND_OP_NORMAL)
    fill_grouped_normals(job);
  else if (job.format == DLRAND_FORMAT_F64)
    fill_uniform64(job);
  else
    fill_uniform32(job);
}

static dlrand_status generate(const dlrand_request *request, dlrand_error *error) {
  const bool empty = dlrand_is_empty(request->out);
  if (request->op == DLRAND_OP_KEY) {
    if (!empty) seed_state(request);
    return DLRAND_OK;
  }
  dlrand_mt19937_state state;
  memcpy(&state, dlrand_first_element(request->state), sizeof state);
  DLRAND_TRY(dlrand_mt19937_check_state(&state, error));
  if (empty) return DLRAND_OK;
  if (request->op == DLRAND_OP_RANDINT) fill_randint(&state, request);
  if (request->op == DLRAND_OP_PERMUTATION) fill_permutation(&state, request);
  if (request->op == DLRAND_OP_UNIFORM || request->op == DLRAND_OP_NORMAL)
    fill_floats(&state, request);
  memcpy(dlrand_first_element(request->state), &state, sizeof state);
  return DLRAND_OK;
}

const struct generator ISA_SYMBOL(mt19937_generator) = {.generate_serially = generate};
