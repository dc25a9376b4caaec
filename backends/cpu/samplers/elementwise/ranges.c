#include "ranges.h"

#include <dlrand/kernel/threefry.h>
#include <dlrand/values.h>

typedef struct range {
  uint64_t low, size, reciprocal;
} range;

DLRAND_FN dlrand_range read_bounds(const dlrand_request *request, range_rule rule,
                                   const char *low_element, const char *high_element) {
  if (rule == RANGE_POPULATION) return (dlrand_range){0, request->params[0].value.u64};
  const dlrand_integer low = dlrand_integer_value(&request->params[0], low_element),
                       high = dlrand_integer_value(&request->params[1], high_element);
  const bool inclusive = request->flags & DLRAND_INCLUSIVE_HIGH,
             is_signed = request->out->dtype.code == kDLInt;
  const int width = request->out->dtype.bits;
  if (rule == RANGE_CLIPPED) return dlrand_clipped_range(low, high, inclusive, width, is_signed);
  if (rule == RANGE_WRAPPED) return dlrand_wrapped_range(low, high, inclusive, width);
  return (dlrand_range){low.bits, dlrand_range_size(low, high, inclusive, width, is_signed)};
}

// `last` is the range before, whose reciprocal saves a division if the size is the same.
DLRAND_FN range with_reciprocal(dlrand_range next, range last, bool wide) {
  if (next.size == last.size) return (range){next.low, next.size, last.reciprocal};
  return (range){next.low, next.size,
                 wide ? dlrand_reciprocal64(next.size) : dlrand_reciprocal32((uint32_t)next.size)};
}

DLRAND_FN void put_range(ranges *slots, int64_t slot, range value, bool wide) {
  if (wide) {
    slots->low.u64[slot] = value.low;
    slots->size.u64[slot] = value.size;
    slots->reciprocal.u64[slot] = value.reciprocal;
  } else {
    slots->low.u32[slot] = (uint32_t)value.low;
    slots->size.u32[slot] = (uint32_t)value.size;
    slots->reciprocal.u32[slot] = (uint32_t)value.reciprocal;
  }
}

void gather_ranges(const struct tile *tile, range_rule rule, bool wide, ranges *slots) {
  const dlrand_request *request = tile->plan->request;
  const source low = find_source(tile, 0), high = find_source(tile, 1);
  range value =
      with_reciprocal(read_bounds(request, rule, low.first, high.first), (range){0}, wide);
  if (!tile->params_vary) {
    for (int slot = 0; slot < TILE_GRAIN; slot++) put_range(slots, slot, value, wide);
    return;
  }
  const size_t bytes = wide ? sizeof(uint64_t) : sizeof(uint32_t);
  clear_gaps(tile, &slots->low, bytes);
  clear_gaps(tile, &slots->size, bytes);
  clear_gaps(tile, &slots->reciprocal, bytes);
  for (int64_t row = 0; row < tile->patch.rows; row++) {
    const int64_t slot = tile_row_slot(tile, row);
    for (int64_t i = 0; i < tile->patch.length; i++) {
      if (!i || low.along || high.along)
        value =
            with_reciprocal(read_bounds(request, rule, low.first + row * low.across + i * low.along,
                                        high.first + row * high.across + i * high.along),
                            value, wide);
      put_range(slots, slot + i, value, wide);
    }
  }
}
