// The ops that make each element alone. A unit is one block's elements.

// Packs values of `bytes` each, which is a constant where this is inlined.
DEVICE_FN void DR_OWN(store_packed_as)(const launch *job, buffers data, launch_place row,
                                       dlrand_i64 column, const DR_WORD *values, int count,
                                       int bytes) {
  dlrand_u32 packed[16];
  UNROLL
  for (int slot = 0; slot < count; slot++) pack_value(packed, slot, bytes, values[slot]);
  store_values(job, data.out + row.out, column, bytes, packed, count);
}

DEVICE_FN void DR_OWN(store_reals)(const launch *job, buffers data, launch_place row,
                                   dlrand_i64 column, const DR_WORD *values, int count) {
  if (DR_BITS == 32 && job->out_word_bytes == 2)
    DR_OWN(store_packed_as)(job, data, row, column, values, count, 2);
  else
    DR_OWN(store_packed_as)(job, data, row, column, values, count, DR_BITS / 8);
}

typedef struct DR_OWN_TYPE(unit) {
  launch_place row;
  dlrand_stream stream;
  dlrand_i64 column; // Of its first slot, which may be before the row's start.
  dlrand_u64 block;
  dlrand_u32 pending; // A bit for each slot that is in the row, and has no value yet.
} DR_OWN_TYPE(unit);

DEVICE_FN DR_OWN_TYPE(unit) DR_OWN(open_unit)(const launch *job, buffers data, launch_place row,
                                              int lanes) {
  const dlrand_i64 column = row.unit * lanes - (row.index & (lanes - 1));
  DR_OWN_TYPE(unit) result = {row, load_stream(job, data, row.key), column,
                              ((dlrand_u64)row.index + (dlrand_u64)column) / (dlrand_u64)lanes, 0};
  UNROLL
  for (int slot = 0; slot < lanes; slot++)
    result.pending |= (dlrand_u32)((dlrand_u64)(column + slot) < (dlrand_u64)job->length) << slot;
  return result;
}

// Returns whether they are good.
DEVICE_FN bool DR_OWN(load_params)(const launch *job, buffers data, launch_place row,
                                   dlrand_i64 column, const dlrand_kind *kinds, DR_REAL *params) {
  DR_MASK good = DR(always)();
  UNROLL
  for (int i = 0; i < DLRAND_LAW_PARAMS; i++) {
    params[i] = DR_OWN(load_real)(job, data, row, column, i, kinds[i]);
    good &= DR(allows_param)(kinds, params, i, launch_output(job));
  }
  return good;
}

// Selects without indexing, which would put the values in a GPU's local memory.
DEVICE_FN void DR_OWN(set_slot)(DR_WORD *values, dlrand_u32 slot, DR_WORD bits) {
  UNROLL
  for (dlrand_u32 i = 0; i < DR_BLOCK_LANES; i++) values[i] = i == slot ? bits : values[i];
}

DEVICE_FN void DR_OWN(store_unit)(const launch *job, buffers data, const DR_OWN_TYPE(unit) *place,
                                  DR_WORD *values, bool counts) {
  if (!counts) {
    UNROLL
    for (int i = 0; i < DR_BLOCK_LANES; i++)
      values[i] = (DR_WORD)DR_OWN(real_bits)(job, DR(as_f)(values[i]));
    DR_OWN(store_reals)(job, data, place->row, place->column, values, DR_BLOCK_LANES);
    return;
  }
#if DR_BITS == 64
  UNROLL
  for (dlrand_i64 i = 0; i < DR_BLOCK_LANES; i++)
    if ((dlrand_u64)(place->column + i) < (dlrand_u64)job->length)
      store_bits(data.out + place->row.out + (place->column + i) * job->along.out,
                 (int)job->out_word_bytes,
                 dlrand_count_bits(dlrand_as_f64(values[i]), launch_output(job)));
#endif
}

// One pass of the attempt loop serves all of a unit's rejected slots, and the sampler appears once.
#define DEFINE_ELEMENTWISE(function, try_function, law_name, kinds, wanted, counts)                \
  DEVICE_FN void function(const launch *job, buffers data, dlrand_u64 number, dlrand_u64 end,      \
                          dlrand_u64 step) {                                                       \
    const dlrand_kind all_kinds[] = {DLRAND_KINDS kinds};                                          \
    DR_REAL params[DLRAND_LAW_PARAMS];                                                             \
    UNROLL                                                                                         \
    for (int i = 0; i < DLRAND_LAW_PARAMS; i++) params[i] = 1;                                     \
    DR_LAW(law_name) law = DR_PREPARE(law_name)(params, launch_output(job));                       \
    bool good = true, stale = true;                                                                \
    for (; number < end; number += step) {                                                         \
      DR_OWN_TYPE(unit) place =                                                                    \
          DR_OWN(open_unit)(job, data, find_row(job, number), DR_BLOCK_LANES);                     \
      DR_WORD values[DR_BLOCK_LANES] = {0};                                                        \
      stale |= job->has_tensors != 0;                                                              \
      for (dlrand_u32 attempt = 0; place.pending && attempt < DLRAND_ATTEMPTS; attempt++) {        \
        const DR_TYPE(drawn) drawn =                                                               \
            DR(draw_blocks)(place.stream, place.block, attempt, job->domain, (wanted)&job->draws); \
        KEEP_ROLLED                                                                                \
        for (dlrand_u32 slot = 0; slot < DR_BLOCK_LANES; slot++) {                                 \
          if (!(place.pending >> slot & 1)) continue;                                              \
          if (stale) {                                                                             \
            good =                                                                                 \
                DR_OWN(load_params)(job, data, place.row, place.column + slot, all_kinds, params); \
            law = DR_PREPARE(law_name)(params, launch_output(job));                                \
            stale = job->params_vary;                                                              \
          }                                                                                        \
          DR_TYPE(draws) from = DR(lane_draws)(&drawn, slot);                                      \
          from.present &= ~law.unused_draws;                                                       \
          const DR_TYPE(outcome) result =                                                          \
              good ? try_function(&law, &from) : DR(certain)(DR(marker)());                        \
          DR_OWN(set_slot)(values, slot, DR(bits)(result.value));                                  \
          place.pending ^= (dlrand_u32)result.accepted << slot;                                    \
        }                                                                                          \
      }                                                                                            \
      DR_OWN(store_unit)(job, data, &place, values, counts);                                       \
    }                                                                                              \
  }

#define ELEMENTWISE_KERNEL(name, code, law_name, kinds, draws_read, common, discrete)              \
  DEFINE_ELEMENTWISE(DR_OWN(run_##name), DR(try_##name), law_name, kinds, draws_read, discrete)
#if DR_BITS == 32
DLRAND_EACH_ELEMENTWISE32(ELEMENTWISE_KERNEL)
#else
DLRAND_EACH_ELEMENTWISE64(ELEMENTWISE_KERNEL)
#endif

DEVICE_FN void DR_OWN(drop_unit)(const launch *job, buffers data, launch_place row) {
  const DR_OWN_TYPE(unit) place = DR_OWN(open_unit)(job, data, row, 8);
  const dlrand_block digits =
      dlrand_stream_block(place.stream, place.block, 0, DLRAND_DOMAIN_BERNOULLI);
  DR_WORD values[8];
  sample_law chance = job->scalar_law; // p, its first digit, and the gain.
  UNROLL
  for (dlrand_u32 slot = 0; slot < 8; slot++) {
    values[slot] = 0;
    if (!(place.pending >> slot & 1)) continue;
    if (job->params[1].is_tensor)
      chance = DR_OWN(dropout_law)(
          param_f64_bits(job->params[1], load_param(job, data, row, place.column + slot, 1)));
    const DR_REAL x = DR_OWN(load_real)(job, data, row, place.column + slot, 0, DLRAND_KIND_INPUT);
    const DR_REAL kept = DR(amplify)(x, DR(as_f)((DR_WORD)chance.terms[2]));
    if (!is_below(place.stream, 8 * place.block + slot, dlrand_block_digit(digits, slot), chance))
      values[slot] = (DR_WORD)DR_OWN(real_bits)(job, kept);
  }
  DR_OWN(store_reals)(job, data, row, place.column, values, 8);
}

DEFINE_RUN(DR_OWN(run_dropout), DR_OWN(drop_unit))
