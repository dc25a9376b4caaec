// Converting and tallying a row of adjacent floats, for convert.c. The narrow form is for float32
// to float32, and the wide one for the other three pairs.

DLRAND_FN DR_REAL DR_OWN(convert_at)(const char *from, bool from_wide, char *to, bool wide,
                                     int64_t place) {
#if DR_BITS == 32
  (void)from_wide, (void)wide;
  const dlrand_vf32 x = load_f32(from + 4 * place);
  store_f32(to + 4 * place, x);
  return x;
#else
  return convert_vector(from + (from_wide ? 8 : 4) * place, from_wide, to + (wide ? 8 : 4) * place,
                        wide);
#endif
}

// The row has at least VECTOR_ROW elements. Its last step may overlap the one before. `tally` may
// be NULL.
DLRAND_FN void DR_OWN(convert_dense_row)(const char *from, bool from_wide, int64_t length, char *to,
                                         bool wide, struct tally *tally) {
  enum { STEP = 4 }; // Vectors, which meet each other first so that the chains are short.
  _Static_assert(STEP * LANES <= VECTOR_ROW, "a row has at least a step");
  DR_SCALAR(*lanes)
  [DR_EITHER(NARROW_LANES, NARROW_LANES / 2)] = tally ? tally->DR_EITHER(narrow, wide) : NULL;
  DR_REAL least = DR_K(0.0), greatest = least, sum = least;
  if (lanes) {
    least = DR_LOAD(lanes[LEAST]);
    greatest = DR_LOAD(lanes[GREATEST]);
    sum = DR_LOAD(lanes[SUM]);
  }
  for (int64_t done = 0, step = (int64_t)STEP * DR_LANES; done < length; done += step) {
    const int64_t first = at_most(done, length - step);
    prefetch_ahead(from + (from_wide ? 8 : 4) * first, (size_t)((from_wide ? 8 : 4) * step));
    DR_REAL x[STEP];
    UNROLL
    for (int64_t i = 0; i < STEP; i++)
      x[i] = DR_OWN(convert_at)(from, from_wide, to, wide, first + i * DR_LANES);
    least = DR_MIN(least, DR_MIN(DR_MIN(x[0], x[1]), DR_MIN(x[2], x[3])));
    greatest = DR_MAX(greatest, DR_MAX(DR_MAX(x[0], x[1]), DR_MAX(x[2], x[3])));
    sum = DR_ADD(sum, DR_ADD(DR_ADD(x[0], x[1]), DR_ADD(x[2], x[3])));
  }
  if (!lanes) return;
  DR_STORE(lanes[LEAST], least);
  DR_STORE(lanes[GREATEST], greatest);
  DR_STORE(lanes[SUM], sum);
}
