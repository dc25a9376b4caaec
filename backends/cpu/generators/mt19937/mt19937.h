// PyTorch's CPU generator. Each word depends on the last, so it runs on one thread.
#ifndef DLRAND_CPU_GENERATORS_MT19937_MT19937_H
#define DLRAND_CPU_GENERATORS_MT19937_MT19937_H

#include "simd/baseline.h"

#include <dlrand/mt19937.h>

#define fill_mt19937_floats ISA_SYMBOL(fill_mt19937_floats)
#define twist_mt19937 ISA_SYMBOL(twist_mt19937)
#define list_elements ISA_SYMBOL(list_elements)
#define strided_element ISA_SYMBOL(strided_element)

// Fills the output of `uniform` or `normal`, which is not empty.
void fill_mt19937_floats(dlrand_mt19937_state *state, const dlrand_request *request);

void twist_mt19937(dlrand_mt19937_state *state);

DLRAND_FN uint32_t next_word(dlrand_mt19937_state *state) {
  if (--state->left == 0) twist_mt19937(state);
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

element_list list_elements(const DLTensor *tensor);
char *strided_element(const DLTensor *tensor, uint64_t place);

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

#endif
