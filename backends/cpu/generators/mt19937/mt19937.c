// The Mersenne Twister's state, and its integer ops.
#include "mt19937.h"
#include "generators/generator.h"

_Static_assert(sizeof(dlrand_mt19937_state) == DLRAND_MT19937_STATE_BYTES, "PyTorch's layout");

enum { WORDS = DLRAND_MT19937_WORDS, MIDDLE = 397 };

static uint64_t twisted(uint64_t word, uint64_t following, uint64_t middle) {
  const uint64_t x = (word & 0x80000000U) | (following & 0x7fffffffU);
  return middle ^ x >> 1 ^ ((0 - (x & 1)) & 0x9908b0dfU);
}

void twist_mt19937(dlrand_mt19937_state *state) {
  uint64_t *w = state->words;
  for (int i = 0; i < WORDS - MIDDLE; i++) w[i] = twisted(w[i], w[i + 1], w[i + MIDDLE]);
  for (int i = WORDS - MIDDLE; i < WORDS - 1; i++)
    w[i] = twisted(w[i], w[i + 1], w[i + MIDDLE - WORDS]);
  w[WORDS - 1] = twisted(w[WORDS - 1], w[0], w[MIDDLE - 1]);
  state->left = WORDS;
  state->next = 0;
}

element_list list_elements(const DLTensor *tensor) {
  element_list list = {tensor, dlrand_first_element(tensor), 1, tensor->dtype.bits, true};
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    if (tensor->shape[axis] > 1 && (uint64_t)dlrand_stride(tensor, axis) != list.count)
      list.dense = false;
    list.count *= (uint64_t)tensor->shape[axis];
  }
  return list;
}

char *strided_element(const DLTensor *tensor, uint64_t place) {
  int64_t offset = 0;
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    const uint64_t extent = (uint64_t)tensor->shape[axis];
    offset += (int64_t)(place % extent) * dlrand_byte_stride(tensor, axis);
    place /= extent;
  }
  return dlrand_first_element(tensor) + offset;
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
    fill_mt19937_floats(&state, request);
  memcpy(dlrand_first_element(request->state), &state, sizeof state);
  return DLRAND_OK;
}

const struct generator ISA_SYMBOL(mt19937_generator) = {.generate_serially = generate};
