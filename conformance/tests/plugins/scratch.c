#include "scratch.h"

#include "variant.h"

#include <dlrand/tensor.h>

#include <string.h>

enum { SCRATCH_BYTES = 24 };

uint64_t scratch_needed(const dlrand_request *request) {
  return is_on_mock_device() || request->op == DLRAND_OP_CATEGORICAL ? SCRATCH_BYTES : 0;
}

void use_scratch(const dlrand_request *request) {
  if (!scratch_needed(request)) return;
  unsigned char *bytes = (unsigned char *)dlrand_first_element(request->scratch);
  if (built_as(WRONG_SCRATCH_OFFSET_32)) bytes -= request->scratch->byte_offset >> 32 << 32;
  // As if sums were added up in it.
  if (built_as(WRONG_SCRATCH_TAKEN_AS_ZERO) && dlrand_element_count(request->out) > 0)
    *(unsigned char *)dlrand_first_element(request->out) ^= bytes[0];
  if (built_as(WRONG_SCRATCH_ALIGNED_DOWN)) bytes -= (uintptr_t)bytes % 8;
  memset(bytes, 0, SCRATCH_BYTES + (built_as(WRONG_SCRATCH_OVERRUN) ? 1U : 0U));
}
