#include "fused.h"
#include "interleave.h"

#include <dlrand/kernel/reals.h>

#define DR_BITS 32
#include "width/exponential.h"
#undef DR_BITS
#define DR_BITS 64
#include "width/exponential.h"

void ISA_SYMBOL(interleaved_exponentials)(const block_span *span, uint32_t domain, double scale,
                                          bool wide, char *values) {
  if (wide)
    draw_scaled_64(span, domain, scale, values);
  else
    draw_scaled_32(span, domain, (float)scale, values);
}
