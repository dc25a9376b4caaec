// What a sampler's `fill_by_rows` is made of. Each row's parameters are prepared once, and its
// values go straight to the output, at whatever slot the row starts.
#pragma once

#include "elementwise.h"

enum { MOST_LONG_ROWS = TILE_SLOTS / LONG_ROW };
_Static_assert(LONG_ROW >= 2 * LANES, "a row has at least a pair of vectors");

// A vector of values from its draws. Pass it by its name, as a block_consumer.
typedef dlrand_vf32 row_transform(const void *law, const uint32_t *draws, dlrand_format format);

DLRAND_FN void put_pair(row_transform *transform, const void *law, const uint32_t *draws,
                        int64_t at, dlrand_format format, char *out) {
  store_floats(out, at, transform(law, draws + at, format),
               transform(law, draws + at + LANES, format), format);
}

// `draws` are the whole tile's. The first and last pairs may overlap their neighbours, so that no
// other store straddles two cache lines.
DLRAND_FN void put_row(const struct tile *tile, int64_t row, row_transform *transform,
                       const void *law, const uint32_t *draws, dlrand_format format) {
  char *out = tile->values + row * tile->plan->across.step.at[AT_OUT];
  const int64_t last = tile->patch.length - 2L * LANES, bytes = format == DLRAND_FORMAT_F32 ? 4 : 2;
  const int64_t overlap = (int64_t)((uintptr_t)out % sizeof(dlrand_vf32)) / bytes;
  draws += tile_row_slot(tile, row);
  put_pair(transform, law, draws, 0, format, out);
  for (int64_t at = 2L * LANES - overlap; at < last; at += 2L * LANES)
    put_pair(transform, law, draws, at, format, out);
  put_pair(transform, law, draws, last, format, out);
}
