// "`xla`" in docs/spec/threefry.md.
#include <string.h>

#include "threefry_ops.h"

ref_value ref_xla_key(const ref_element *element) {
  uint64_t words = ref_threefry_key(element).key.seed;
  return (ref_value){.key = {words, words}};
}

static uint32_t word(ref_stream stream, uint64_t j, uint64_t lane) {
  uint64_t low = stream.key.offset + j;
  uint64_t high = (stream.key.seed + (low < j)) ^ stream.counter_xor;
  ref_block counter = {
      {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)}};
  return ref_philox(stream.key.seed, counter).w[lane];
}

ref_value ref_xla_bits(const ref_element *element) {
  ref_stream stream = element->stream;
  uint64_t i = element->index;
  if (ref_type_size(element->type) < 8)
    return (ref_value){.bits = ref_integer_to_bits(element->type, word(stream, i / 4, i % 4))};
  return (ref_value){.bits = ((uint64_t)word(stream, i / 2, i % 2 * 2 + 1) << 32) +
                             word(stream, i / 2, i % 2 * 2)};
}

void ref_xla_fill(const ref_request *request) {
  if (!request->state.memory) {
    ref_fill(request);
    return;
  }
  unsigned char *state = request->state.memory + request->state.byte_offset;
  ref_request drawing = *request;
  ref_key *key = &drawing.stream.key;
  memcpy(key, state, sizeof *key);
  ref_fill(&drawing);
  if (request->writes_keys) {
    *key = ref_sample(request, 0).key;
  } else {
    uint64_t lanes = ref_type_size(request->out.type) == 8 ? 2 : 4;
    key->offset += (ref_run_length(request) + lanes - 1) / lanes;
  }
  memcpy(state, key, sizeof *key);
}
