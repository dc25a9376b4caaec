#include "gather.h"
#include "common/generators.h"

#include <dlrand/kernel/threefry.h>
#include <dlrand/values.h>

source find_source(const struct tile *tile, int param) {
  const struct plan *plan = tile->plan;
  const dlrand_param *given = &plan->request->params[param];
  const char *base = given->kind == DLRAND_PARAM_TENSOR ? dlrand_first_element(given->value.tensor)
                                                        : (const char *)given;
  return (source){given, base + tile->patch.start.at[AT_PARAM + param],
                  plan->along.step.at[AT_PARAM + param], plan->across.step.at[AT_PARAM + param]};
}

double tile_real(const struct tile *tile, int param) {
  const source from = find_source(tile, param);
  return dlrand_real_value(from.param, from.first);
}

void clear_gaps(const struct tile *tile, void *slots, size_t bytes) {
  const int64_t padded = tile_padded_slots(tile);
  if (tile->patch.rows * tile->patch.length != padded) memset(slots, 0, (size_t)padded * bytes);
}

DLRAND_FN void put_real(void *slots, int64_t slot, double value, bool wide) {
  if (wide)
    ((double *)slots)[slot] = value;
  else
    ((float *)slots)[slot] = (float)value;
}

DLRAND_FN void convert_row(const char *first, int64_t step, DLDataType dtype, int64_t length,
                           bool wide, void *slots, int64_t slot) {
  if (!step) {
    const double value = dlrand_load_real(first, dtype);
    for (int64_t i = 0; i < length; i++) put_real(slots, slot + i, value, wide);
  } else if (step == dtype.bits / 8) { // A constant stride lets the loop be vectorised.
    for (int64_t i = 0; i < length; i++)
      put_real(slots, slot + i, dlrand_load_real(first + i * (dtype.bits / 8), dtype), wide);
  } else {
    for (int64_t i = 0; i < length; i++)
      put_real(slots, slot + i, dlrand_load_real(first + i * step, dtype), wide);
  }
}

DLRAND_FN void convert_reals(const struct tile *tile, source from, DLDataType dtype, void *slots,
                             bool wide) {
  const int64_t length = tile->patch.length;
  for (int64_t row = 0; row < tile->patch.rows; row++)
    convert_row(from.first + row * from.across, from.along, dtype, length, wide, slots,
                tile_row_slot(tile, row));
}

DLRAND_FN void read_either(const char *from, int64_t step, DLDataType dtype, int64_t count,
                           bool wide, void *to) {
  if (dtype.code == kDLFloat && dtype.bits == 32)
    convert_row(from, step, dlrand_dtype(DLRAND_FLOAT32), count, wide, to, 0);
  else
    for (int64_t i = 0; i < count; i++)
      put_real(to, i, dlrand_load_real(from + i * step, dtype), wide);
}

void read_strided(const char *from, int64_t step, DLDataType dtype, int64_t count, bool wide,
                  void *to) {
  if (wide)
    read_either(from, step, dtype, count, true, to);
  else
    read_either(from, step, dtype, count, false, to);
}

DLRAND_FN void gather_either(const struct tile *tile, int param, void *slots, bool wide) {
  const source from = find_source(tile, param);
  if (!from.along && !from.across) {
    const double value = tile_real(tile, param);
    const int64_t padded = tile_padded_slots(tile);
    for (int64_t slot = 0; slot < padded; slot++) put_real(slots, slot, value, wide);
    return;
  }
  clear_gaps(tile, slots, wide ? sizeof(double) : sizeof(float));
  switch (dlrand_type_of(from.param->value.tensor->dtype)) {
    case DLRAND_FLOAT16:
      convert_reals(tile, from, dlrand_dtype(DLRAND_FLOAT16), slots, wide);
      break;
    case DLRAND_BFLOAT16:
      convert_reals(tile, from, dlrand_dtype(DLRAND_BFLOAT16), slots, wide);
      break;
    case DLRAND_FLOAT32:
      convert_reals(tile, from, dlrand_dtype(DLRAND_FLOAT32), slots, wide);
      break;
    case DLRAND_FLOAT64:
      convert_reals(tile, from, dlrand_dtype(DLRAND_FLOAT64), slots, wide);
      break;
    default: convert_reals(tile, from, from.param->value.tensor->dtype, slots, wide); break;
  }
}

void gather_f32(const struct tile *tile, int param, float *slots) {
  gather_either(tile, param, slots, false);
}

void gather_f64(const struct tile *tile, int param, double *slots) {
  gather_either(tile, param, slots, true);
}

void gather_by_row(const struct tile *tile, int param, float *rows) {
  const source from = find_source(tile, param);
  if (from.across) {
    read_strided(from.first, from.across, from.param->value.tensor->dtype, tile->patch.rows, false,
                 rows);
    return;
  }
  const float value = (float)tile_real(tile, param);
  for (int64_t row = 0; row < tile->patch.rows; row++) rows[row] = value;
}

void gather_integers(const struct tile *tile, int param, uint64_t *slots) {
  const source from = find_source(tile, param);
  for (int64_t row = 0; row < tile->patch.rows; row++)
    slots[row] = dlrand_integer_value(from.param, from.first + row * from.across).bits;
}

typedef struct range {
  uint64_t low, size, reciprocal;
} range;

DLRAND_FN dlrand_range read_bounds(const dlrand_request *request, const char *low_element,
                                   const char *high_element) {
  if (request->op == DLRAND_OP_CHOICE) return (dlrand_range){0, request->params[0].value.u64};
  const dlrand_integer low = dlrand_integer_value(&request->params[0], low_element),
                       high = dlrand_integer_value(&request->params[1], high_element);
  const bool inclusive = request->flags & DLRAND_INCLUSIVE_HIGH,
             is_signed = request->out->dtype.code == kDLInt;
  const int width = request->out->dtype.bits;
  switch (generator_of(request)) {
    case THREEFRY: return dlrand_clipped_range(low, high, inclusive, width, is_signed);
    case NX: return dlrand_wrapped_range(low, high, inclusive, width);
    default:
      return (dlrand_range){low.bits, dlrand_range_size(low, high, inclusive, width, is_signed)};
  }
}

// `last` is the range before, whose reciprocal saves a division if the size is the same.
DLRAND_FN range read_range(const dlrand_request *request, const char *low_element,
                           const char *high_element, range last, bool wide) {
  const dlrand_range bounds = read_bounds(request, low_element, high_element);
  if (bounds.size == last.size) return (range){bounds.low, bounds.size, last.reciprocal};
  return (range){bounds.low, bounds.size,
                 wide ? dlrand_reciprocal64(bounds.size)
                      : dlrand_reciprocal32((uint32_t)bounds.size)};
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

void gather_ranges(const struct tile *tile, bool wide, ranges *slots) {
  const dlrand_request *request = tile->plan->request;
  const source low = find_source(tile, 0), high = find_source(tile, 1);
  range value = read_range(request, low.first, high.first, (range){0}, wide);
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
        value = read_range(request, low.first + row * low.across + i * low.along,
                           high.first + row * high.across + i * high.along, value, wide);
      put_range(slots, slot + i, value, wide);
    }
  }
}
