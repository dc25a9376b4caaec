#include "convert.h"
#include "engine/tally.h"

#include <dlrand/kernel/reals.h>

// Returns how many it did.
DLRAND_FN int64_t widen_vectors(const char *from, int64_t count, dlrand_format format, float *to) {
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES)
    store_f32(to + i, dlrand_widen(load_low16(from + 2 * i), format));
  return i;
}

void read_reals(const char *from, int64_t step, DLDataType dtype, int64_t count, bool wide,
                void *to) {
  const int64_t bytes = wide ? 8 : 4;
  if (dtype.code == kDLFloat && dtype.bits == 8 * bytes && step == bytes) {
    memcpy(to, from, (size_t)(count * bytes));
    return;
  }
  int64_t done = 0;
  if (!wide && step == 2 && dtype.bits == 16)
    done = dtype.code == kDLBfloat ? widen_vectors(from, count, DLRAND_FORMAT_BF16, to)
                                   : widen_vectors(from, count, DLRAND_FORMAT_F16, to);
  if (done < count)
    read_strided(from + done * step, step, dtype, count - done, wide, (char *)to + done * bytes);
}

enum { SHORT_ROW = 16 }; // Below this, a call for each row costs more than it saves.

// For a parameter that varies only from row to row. A row's last vector may overlap the one before.
__attribute__((noinline)) static void spread_rows(const struct tile *tile, int param,
                                                  float *slots) {
  _Static_assert((int)LANES <= SHORT_ROW, "a row has at least a vector");
  const struct tile local = *tile;
  float rows[TILE_SLOTS / SHORT_ROW];
  gather_by_row(tile, param, rows);
  clear_gaps(tile, slots, sizeof *slots);
  for (int64_t row = 0, last = local.patch.length - LANES; row < local.patch.rows; row++) {
    const dlrand_vf32 value = dlrand_splat_f32(rows[row]);
    float *to = slots + tile_row_slot(&local, row);
    for (int64_t i = 0; i < last; i += LANES) store_f32(to + i, value);
    store_f32(to + last, value);
  }
}

// As many floats as a vector has doubles.
typedef float half_vector __attribute__((vector_size(4 * LONG_LANES)));
typedef double whole_vector __attribute__((vector_size(8 * LONG_LANES)));

// Converts a vector of doubles' worth, and returns the elements as they were given.
DLRAND_FN dlrand_vf64 convert_vector(const char *from, bool from_wide, char *to, bool wide) {
  half_vector floats;
  whole_vector doubles;
  if (from_wide) {
    memcpy(&doubles, from, sizeof doubles);
    floats = __builtin_convertvector(doubles, half_vector);
  } else {
    memcpy(&floats, from, sizeof floats);
    doubles = __builtin_convertvector(floats, whole_vector);
  }
  if (wide)
    memcpy(to, &doubles, sizeof doubles);
  else
    memcpy(to, &floats, sizeof floats);
  return load_f64(&doubles);
}

#define DR_BITS 32
#include "width/dense_row.h"
#undef DR_BITS
#define DR_BITS 64
#include "width/dense_row.h"
#undef DR_BITS

DLRAND_FN void convert_rows(const struct tile *tile, source from, bool from_wide, char *slots,
                            bool wide, struct tally *tally) {
  const struct tile local = *tile;
  for (int64_t row = 0; row < local.patch.rows; row++) {
    const char *first = from.first + row * from.across;
    char *to = slots + tile_row_slot(&local, row) * (wide ? 8 : 4);
    if (from_wide || wide)
      convert_dense_row_64(first, from_wide, local.patch.length, to, wide, tally);
    else
      convert_dense_row_32(first, false, local.patch.length, to, false, tally);
  }
}

DLRAND_FN void convert_rows_of_any_width(const struct tile *tile, source from, char *slots,
                                         bool wide, struct tally *tally) {
  if (from.along == 8 && wide)
    convert_rows(tile, from, true, slots, true, tally);
  else if (from.along == 8)
    convert_rows(tile, from, true, slots, false, tally);
  else if (wide)
    convert_rows(tile, from, false, slots, true, tally);
  else
    convert_rows(tile, from, false, slots, false, tally);
}

static void gather_one_by_one(const struct tile *tile, int param, bool wide, void *slots) {
  if (wide)
    gather_f64(tile, param, slots);
  else
    gather_f32(tile, param, slots);
}

// For rows of adjacent float32 or float64 elements. Only these are tallied.
__attribute__((noinline)) static void gather_dense(const struct tile *tile, int param, source from,
                                                   bool wide, void *slots) {
  struct tally *tally = tile->plan->tallies ? &tile->plan->tallies[param] : NULL;
  if (tally) tally->count += tile->patch.rows * tile->patch.length;
  // Even a long row may end in a short tile. With no tally, a step or two of vectors gains nothing.
  if (tile->patch.length < (tally ? VECTOR_ROW : 2 * VECTOR_ROW)) {
    gather_one_by_one(tile, param, wide, slots);
    if (tally) tally_elements(tile, param, tally);
    return;
  }
  clear_gaps(tile, slots, wide ? 8 : 4);
  if (tally)
    convert_rows_of_any_width(tile, from, slots, wide, tally);
  else
    convert_rows_of_any_width(tile, from, slots, wide, NULL);
}

// For rows of adjacent 16-bit floats.
__attribute__((noinline)) static void widen_rows(const struct tile *tile, source from,
                                                 float *slots) {
  clear_gaps(tile, slots, sizeof *slots);
  for (int64_t row = 0; row < tile->patch.rows; row++)
    read_reals(from.first + row * from.across, from.along, from.param->value.tensor->dtype,
               tile->patch.length, false, slots + tile_row_slot(tile, row));
}

void gather_reals(const struct tile *tile, int param, bool wide, void *slots) {
  const source from = find_source(tile, param);
  const DLDataType dtype = from.along ? from.param->value.tensor->dtype : (DLDataType){0};
  const bool is_dense = dtype.code > kDLUInt && from.along == dtype.bits / 8;
  const bool has_vectors = !wide && tile->patch.length >= SHORT_ROW;
  if (is_dense && dtype.bits >= 32)
    gather_dense(tile, param, from, wide, slots);
  else if (is_dense && has_vectors)
    widen_rows(tile, from, slots);
  else if (!from.along && from.across && has_vectors)
    spread_rows(tile, param, slots);
  else
    gather_one_by_one(tile, param, wide, slots);
}

const char *view_reals(const struct tile *tile, int param, bool wide, void *slots) {
  const source from = find_source(tile, param);
  const int64_t bytes = wide ? 8 : 4, rows = tile->patch.rows, length = tile->patch.length;
  if (from.along == bytes && rows * length == tile_padded_slots(tile) &&
      (rows == 1 || from.across == length * bytes) &&
      dlrand_type_of(from.param->value.tensor->dtype) == (wide ? DLRAND_FLOAT64 : DLRAND_FLOAT32))
    return from.first;
  gather_reals(tile, param, wide, slots);
  return slots;
}

DLRAND_FN void narrow_pairs(const float *values, int64_t count, dlrand_format format, char *to) {
  for (int64_t i = 0; i < count; i += 2L * LANES)
    store_floats(to, i, load_f32(values + i), load_f32(values + i + LANES), format);
}

void narrow_reals(const float *values, int64_t count, dlrand_format format, char *to) {
  if (format == DLRAND_FORMAT_F16)
    narrow_pairs(values, count, DLRAND_FORMAT_F16, to);
  else
    narrow_pairs(values, count, DLRAND_FORMAT_BF16, to);
}

DLRAND_FN void store_counts(const double *counts, int64_t count, dlrand_output out, int64_t bytes,
                            char *to) {
  for (int64_t i = 0; i < count; i += LONG_LANES) {
    uint64_t bits[LONG_LANES];
    store64(bits, dlrand_count_bits(load_f64(counts + i), out));
    for (int64_t lane = 0; lane < LONG_LANES; lane++)
      memcpy(to + (i + lane) * bytes, bits + lane, (size_t)bytes);
  }
}

void narrow_counts(const double *counts, int64_t count, dlrand_output out, int64_t bytes,
                   char *to) {
  switch (bytes) {
    case 1: store_counts(counts, count, out, 1, to); break;
    case 2: store_counts(counts, count, out, 2, to); break;
    case 4: store_counts(counts, count, out, 4, to); break;
    default:
      for (int64_t i = 0; i < count; i += LONG_LANES)
        store64(to + 8 * i, dlrand_count_bits(load_f64(counts + i), out));
  }
}

void narrow_words(const struct tile *tile, const uint32_t *words) {
  char *values = tile->values;
  const int64_t slots = span_groups(&tile->span) * GROUP_WORDS;
  if (tile->plan->request->out->dtype.bits == 16) {
    for (int64_t slot = 0; slot < slots; slot += 2L * LANES)
      store_low16(values + 2 * slot, load32(words + slot) & 0xffffU,
                  load32(words + slot + LANES) & 0xffffU);
    return;
  }
  for (int64_t slot = 0; slot < slots; slot += GROUP_WORDS) {
    dlrand_vu32 bytes[4];
    UNROLL
    for (int64_t i = 0; i < 4; i++) bytes[i] = load32(words + slot + i * LANES) & 0xffU;
    store_low8(values + slot, bytes);
  }
}
