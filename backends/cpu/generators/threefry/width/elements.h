// threefry's and nx's samplers on a slice.

// Replaces each x by `formula`, several vectors at a time.
#define TRANSFORM(formula)                                                                         \
  for (int64_t first = 0; first < count; first += (int64_t)SLICE_VECTORS * DR_LANES) {             \
    DR_REAL results[SLICE_VECTORS];                                                                \
    UNROLL                                                                                         \
    for (int64_t v = 0, i = first; v < SLICE_VECTORS; v++, i += DR_LANES) {                        \
      const DR_REAL x = DR_LOAD(values + i);                                                       \
      results[v] = formula;                                                                        \
    }                                                                                              \
    UNROLL                                                                                         \
    for (int64_t v = 0; v < SLICE_VECTORS; v++)                                                    \
      DR_STORE(values + first + v * DR_LANES, results[v]);                                         \
  }

static void DR_OWN(draw_words)(const slice *from, uint64_t length, DR_SCALAR *values) {
  DR_EITHER(slice_words, slice_longs)(from, whole_run(length), values);
}

static void DR_OWN(units_of_words)(dlrand_rounding to, int64_t count, DR_SCALAR *values) {
  TRANSFORM(DR(top_unit)(DR(bits)(x), to))
}

static void DR_OWN(draw_units)(const slice *from, uint64_t length, dlrand_rounding to,
                               DR_SCALAR *values) {
  DR_OWN(draw_words)(from, length, values);
  DR_OWN(units_of_words)(to, from->count, values);
}

// Nx computes these in float64 for every type.
static void DR_OWN(nx_function)(bool is_erfinv, dlrand_rounding to, int64_t count,
                                DR_SCALAR *values) {
  VECTOR_ALIGNED double wide[SLICE_SLOTS];
  count = round_up(count, SLICE_STEP);
  for (int64_t i = 0; i < count; i++) wide[i] = values[i];
  if (is_erfinv) take_nx_erfinv(wide, count);
  for (int64_t i = 0; !is_erfinv && i < count; i += LONG_LANES)
    store_f64(wide + i, dlrand_negate64(dlrand_log_of_weight(load_f64(wide + i))));
  for (int64_t i = 0; i < count; i++) values[i] = (DR_SCALAR)wide[i];
  if (DR_WIDE || to.format == DLRAND_FORMAT_F32) return;
  TRANSFORM(DR(round_as)(x, to))
}

static void DR_OWN(nx_standard)(uint32_t op, dlrand_rounding to, int64_t count, DR_SCALAR *values) {
  if (op == DLRAND_OP_NORMAL) {
    TRANSFORM(DR(signed_unit)(x, to))
  } else {
    TRANSFORM(DR(spread_unit)(x, DR(least_normal)(to.format), DR_K(1.), to))
    DR_OWN(nx_function)(false, to, count, values);
  }
  DR_OWN(nx_function)(op == DLRAND_OP_NORMAL, to, count, values);
}

// From words.
DLRAND_FN void DR_OWN(jax_standard)(uint32_t op, dlrand_rounding to, int64_t count,
                                    DR_SCALAR *values) {
  if (op == DLRAND_OP_EXPONENTIAL) {
    TRANSFORM(DR(jax_exponential)(DR(top_unit)(DR(bits)(x), to), to))
  } else if (op == DLRAND_OP_GUMBEL) {
    TRANSFORM(DR(jax_gumbel)(DR(top_unit)(DR(bits)(x), to), to))
  } else {
    VECTOR_ALIGNED DR_SCALAR u[SLICE_SLOTS];
    for (int64_t i = 0; i < round_up(count, SLICE_STEP); i += DR_LANES)
      DR_STORE(u + i, DR(signed_unit)(DR(top_unit)(DR(bits)(DR_LOAD(values + i)), to), to));
    TRANSFORM(((void)x, DR(jax_depth)(DR_LOAD(u + i))))
    TRANSFORM(DR(jax_normal)(DR_LOAD(u + i), x, to))
  }
}

// What dlrand_apply_params takes. A constant format takes the branches out of the chains.
static void DR_OWN(draw_standard)(const slice *from, uint64_t length, uint32_t op,
                                  dlrand_rounding to, DR_SCALAR *values) {
  if (op == DLRAND_OP_UNIFORM || to.nx) {
    DR_OWN(draw_units)(from, length, to, values);
    if (op != DLRAND_OP_UNIFORM) DR_OWN(nx_standard)(op, to, from->count, values);
    return;
  }
  DR_OWN(draw_words)(from, length, values);
  if (DR_WIDE || to.format == DLRAND_FORMAT_F32) DR_OWN(jax_standard)
  (op, (dlrand_rounding){DR_EITHER(DLRAND_FORMAT_F32, DLRAND_FORMAT_F64), false}, from->count,
   values);
  else DR_OWN(jax_standard)(op, to, from->count, values);
}

#undef TRANSFORM

DLRAND_FN void DR_OWN(apply_params)(const struct tile *tile, uint32_t op, dlrand_rounding to,
                                    const DR_SCALAR *standard, char *values) {
  const int last = (int)tile->plan->request->param_count - 1;
  const int64_t count = tile->span.blocks;
  if (tile->params_vary) {
    VECTOR_ALIGNED DR_SCALAR first[SLICE_SLOTS], second[SLICE_SLOTS];
    gather_reals(tile, 0, DR_WIDE, first);
    gather_reals(tile, last, DR_WIDE, second);
    for (int64_t i = 0; i < count; i += DR_LANES)
      DR_STORE(
          values + i * (DR_BITS / 8),
          DR(apply_params)(op, DR_LOAD(standard + i), DR_LOAD(first + i), DR_LOAD(second + i), to));
    return;
  }
  if (!to.nx && tile_real(tile, last) == 1 &&
      (!last || tile_real(tile, 0) == 0)) { // They change nothing.
    memmove(values, standard, (size_t)count * sizeof *standard);
    return;
  }
  const DR_REAL first = DR(splat_f)((DR_SCALAR)tile_real(tile, 0)),
                second = DR(splat_f)((DR_SCALAR)tile_real(tile, last));
  for (int64_t i = 0; i < count; i += DR_LANES)
    DR_STORE(values + i * (DR_BITS / 8),
             DR(apply_params)(op, DR_LOAD(standard + i), first, second, to));
}

static void DR_OWN(fill_reals)(const struct tile *tile, const slice *from, dlrand_rounding to) {
  const uint32_t op = tile->plan->request->op;
  VECTOR_ALIGNED DR_SCALAR values[SLICE_SLOTS];
  DR_OWN(draw_standard)(from, run_length(tile->plan), op, to, values);
  if (DR_WIDE || to.format == DLRAND_FORMAT_F32) {
    DR_OWN(apply_params)
    (tile, op, (dlrand_rounding){DR_EITHER(DLRAND_FORMAT_F32, DLRAND_FORMAT_F64), to.nx}, values,
     tile->values);
    return;
  }
  DR_OWN(apply_params)(tile, op, to, values, (char *)values);
  narrow_reals((const float *)values, from->count, to.format, tile->values);
}

static void DR_OWN(fill_flags)(const struct tile *tile, const slice *from, dlrand_rounding to) {
  VECTOR_ALIGNED DR_SCALAR units[SLICE_SLOTS], p[SLICE_SLOTS];
  uint64_t flags[SLICE_SLOTS];
  const uint64_t one = dlrand_bits_of_one(dlrand_type_of(tile->plan->request->out->dtype));
  DR_OWN(draw_units)(from, 0, to, units);
  gather_reals(tile, 0, DR_WIDE, p);
  for (int64_t i = 0; i < from->count; i++) flags[i] = units[i] < p[i] ? one : 0;
  store_integers(tile, flags, sizeof *flags);
}

// `draws` has each element's A, then each B.
static void DR_OWN(fill_remainders)(const struct tile *tile, const ranges *bounds,
                                    DR(u) draws[2][SLICE_SLOTS], int draw_bits) {
  const DR_WORD half_word = DR(splat_u)((DR(u))1 << draw_bits / 2);
  for (int64_t i = 0; i < tile->span.blocks; i += DR_LANES) {
    const int64_t at = tile->params_vary ? i : 0;
#define LOAD(array, slot) DR_EITHER(load32((array) + (slot)), load64((array) + (slot)))
    const DR_WORD rest = DR(two_draw_remainder)(
        LOAD(draws[0], i), LOAD(draws[1], i), LOAD(bounds->size.DR_EITHER(u32, u64), at),
        LOAD(bounds->reciprocal.DR_EITHER(u32, u64), at), half_word);
    DR_EITHER(store32, store64)(draws[0] + i, LOAD(bounds->low.DR_EITHER(u32, u64), at) + rest);
#undef LOAD
  }
  store_integers(tile, draws[0], DR_BITS / 8);
}
