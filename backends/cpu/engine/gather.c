#include "gather.h"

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

DLRAND_FN void convert_reals(const struct tile *tile, source from, dlrand_type type, void *slots,
                             bool wide) {
  const int64_t length = tile->patch.length;
  for (int64_t row = 0; row < tile->patch.rows; row++)
    convert_row(from.first + row * from.across, from.along, dlrand_dtype(type), length, wide, slots,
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
  const dlrand_type type = dlrand_type_of(from.param->value.tensor->dtype);
  switch (type) {
    case DLRAND_FLOAT16: convert_reals(tile, from, DLRAND_FLOAT16, slots, wide); break;
    case DLRAND_BFLOAT16: convert_reals(tile, from, DLRAND_BFLOAT16, slots, wide); break;
    case DLRAND_FLOAT32: convert_reals(tile, from, DLRAND_FLOAT32, slots, wide); break;
    case DLRAND_FLOAT64: convert_reals(tile, from, DLRAND_FLOAT64, slots, wide); break;
    default: convert_reals(tile, from, type, slots, wide); break;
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
