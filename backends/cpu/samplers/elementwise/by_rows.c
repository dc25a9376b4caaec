// uniform and normal on a tile of long rows. Each row's parameters are prepared once, and its
// values go straight to the output, at whatever slot the row starts.
#include "engine/gather.h"
#include "samplers/transforms.h"

#include <dlrand/kernel/normal.h>
#include <dlrand/kernel/uniform.h>

_Static_assert(LONG_ROW >= 2 * LANES, "a row has at least a pair of vectors");

typedef enum row_op { UNIT, UNIFORM, NORMAL } row_op;

typedef struct row_law {
  dlrand_uniform32 bounds;
  dlrand_normal32 normal;
} row_law;

DLRAND_FN dlrand_vf32 transform(row_op op, const row_law *law, const uint32_t *draws,
                                dlrand_format format) {
  if (op == NORMAL) return dlrand_scale_normal32(load_f32(draws), law->normal, format);
  return op == UNIT ? dlrand_unit32(load32(draws), format)
                    : dlrand_sample_uniform32(load32(draws), law->bounds, format);
}

DLRAND_FN void put_pair(row_op op, const row_law *law, const uint32_t *draws, int64_t at,
                        dlrand_format format, char *out) {
  store_floats(out, at, transform(op, law, draws + at, format),
               transform(op, law, draws + at + LANES, format), format);
}

// The first and last pairs may overlap their neighbours, so that no other store straddles two cache
// lines.
DLRAND_FN void put_row(row_op op, const row_law *law, const uint32_t *draws, int64_t length,
                       dlrand_format format, char *out) {
  const int64_t last = length - 2L * LANES, bytes = format == DLRAND_FORMAT_F32 ? 4 : 2;
  const int64_t overlap = (int64_t)((uintptr_t)out % sizeof(dlrand_vf32)) / bytes;
  put_pair(op, law, draws, 0, format, out);
  for (int64_t at = 2L * LANES - overlap; at < last; at += 2L * LANES)
    put_pair(op, law, draws, at, format, out);
  put_pair(op, law, draws, last, format, out);
}

DLRAND_FN void put_rows(const struct tile *tile, const uint32_t *draws, bool normal,
                        dlrand_format format) {
  const struct tile local = *tile;
  const int64_t length = local.patch.length, pitch = local.plan->across.step.at[AT_OUT];
  float first[TILE_SLOTS / LONG_ROW], second[TILE_SLOTS / LONG_ROW];
  gather_by_row(tile, 0, first);
  gather_by_row(tile, 1, second);
  for (int64_t row = 0; row < local.patch.rows; row++) {
    const uint32_t *from = draws + tile_row_slot(&local, row);
    const dlrand_vf32 a = dlrand_splat_f32(first[row]), b = dlrand_splat_f32(second[row]);
    char *out = local.values + row * pitch;
    if (normal)
      put_row(NORMAL, &(row_law){.normal = dlrand_prepare_normal32(a, b, format)}, from, length,
              format, out);
    else if (first[row] == 0 && second[row] == 1)
      put_row(UNIT, NULL, from, length, format, out);
    else
      put_row(UNIFORM, &(row_law){.bounds = dlrand_prepare_uniform32(a, b, format)}, from, length,
              format, out);
  }
}

void ISA_SYMBOL(fill_by_rows)(const struct tile *tile) {
  tile_words draws;
  const bool normal = tile->plan->request->op == DLRAND_OP_NORMAL;
  if (normal)
    draw_normals(&tile->span, DLRAND_DOMAIN_BASE, false, draws.at);
  else
    draw_span(&tile->span, DLRAND_DOMAIN_BASE, draws.at);
  switch (tile->plan->out.format) {
    case DLRAND_FORMAT_F16: put_rows(tile, draws.at, normal, DLRAND_FORMAT_F16); break;
    case DLRAND_FORMAT_BF16: put_rows(tile, draws.at, normal, DLRAND_FORMAT_BF16); break;
    default: put_rows(tile, draws.at, normal, DLRAND_FORMAT_F32); break;
  }
}
