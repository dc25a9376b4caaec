// The ops that have a law, and make each element alone.

// Returns whether they are good.
DEVICE_FN bool DR_OWN(load_params)(const launch *job, buffers data, launch_place row,
                                   dlrand_u32 column, const dlrand_kind *kinds, DR_REAL *params) {
  DR_MASK good = DR(always)();
  UNROLL
  for (int i = 0; i < DLRAND_LAW_PARAMS; i++) {
    params[i] = DR_OWN(load_real)(job, data, row, column, i, kinds[i]);
    good &= DR(allows_param)(kinds, params, i, launch_output(job));
  }
  return good;
}

DEVICE_FN void DR_OWN(store_results)(const launch *job, line to, dlrand_u32 column,
                                     const DR_REAL *values, int count, bool are_counts) {
#if DR_BITS == 64
  if (are_counts) {
    const dlrand_u64 bits[] = {dlrand_count_bits(values[0], launch_output(job)),
                               dlrand_count_bits(values[1], launch_output(job))};
    store_words(job, to, column, bits, count, 8);
    return;
  }
#endif
  (void)are_counts;
  DR_OWN(store_reals)(job, to, column, values, count);
}

// The unrolled loop, for an op of one draw whose strip has one good law, but for a fused op's
// inputs. It leaves `part` at the first unit that it cannot do.
#define DEFINE_DIRECT(function, try_function, law_name, wanted, counts)                            \
  DEVICE_FN void function(const launch *job, buffers data, strip *part, dlrand_stream stream,      \
                          const dlrand_kind *kinds, dlrand_output output) {                        \
    const bool fused = kinds[0] == DLRAND_KIND_INPUT || kinds[0] == DLRAND_KIND_FLOAT32_INPUT;     \
    const bool has_y = kinds[1] == DLRAND_KIND_REAL_INPUT;                                         \
    const int count = LAW_UNIT(wanted, DR_BITS);                                                   \
    DR_REAL params[DLRAND_LAW_PARAMS], values[2 * DR_BLOCK_LANES], ys[2 * DR_BLOCK_LANES];         \
    if (!HAS_ONE_DRAW(wanted) || job->params_vary >> (fused + has_y) ||                            \
        (has_y && job->params[1].bytes > DR_BITS / 8) ||                                           \
        !DR_OWN(load_params)(job, data, part->row, own_column(*part), kinds, params))              \
      return;                                                                                      \
    DR_LAW(law_name) law = DR_PREPARE(law_name)(params, output);                                   \
    const line out = out_line(job, data, *part),                                                   \
               in = fused ? input_line(job, data, *part, 0, 0) : out,                              \
               y = has_y ? input_line(job, data, *part, 1, 0) : out;                               \
    EACH_UNIT(*part) {                                                                             \
      if (fused) DR_OWN(load_reals)(in, job->params[0], part->column, values, count, 0);           \
      if (has_y) DR_OWN(load_reals)(y, job->params[1], part->column, ys, count, 0);                \
      DR_TYPE(drawn) drawn;                                                                        \
      UNROLL                                                                                       \
      for (int slot = 0; slot < count; slot++) {                                                   \
        if (slot % DR_BLOCK_LANES == 0)                                                            \
          drawn =                                                                                  \
              DR(draw_blocks)(stream, own_block(*part, DR_BLOCK_LANES) + slot / DR_BLOCK_LANES, 0, \
                              job->domain, wanted);                                                \
        if (fused) {                                                                               \
          params[0] = values[slot];                                                                \
          if (has_y) params[1] = ys[slot];                                                         \
          law = DR_PREPARE(law_name)(params, output);                                              \
        }                                                                                          \
        const DR_TYPE(draws) from = DR(lane_draws)(&drawn, slot % DR_BLOCK_LANES);                 \
        const DR_TYPE(outcome) result = try_function(&law, &from);                                 \
        if (!result.accepted) return;                                                              \
        values[slot] = result.value;                                                               \
      }                                                                                            \
      DR_OWN(store_results)(job, out, part->column, values, count, counts);                        \
    }                                                                                              \
  }

// A bit for each slot of the block at `column` that is in the line.
DEVICE_FN dlrand_u32 DR_OWN(slots_in)(line of, dlrand_u32 column) {
  dlrand_u32 slots = 0;
  UNROLL
  for (int slot = 0; slot < DR_BLOCK_LANES; slot++)
    slots |= (dlrand_u32)has_column(of, column + slot) << slot;
  return slots;
}

// The loop for everything else, a block at a time. One attempt's draws serve all of the block's
// rejected slots, and the sampler appears once.
#define DEFINE_ATTEMPTS(function, try_function, law_name, wanted, counts)                          \
  DEVICE_FN void function(const launch *job, buffers data, strip part, dlrand_stream stream,       \
                          const dlrand_kind *kinds) {                                              \
    const line to = out_line(job, data, part);                                                     \
    DR_REAL params[DLRAND_LAW_PARAMS] = {1, 1, 1, 1};                                              \
    DR_LAW(law_name) law = DR_PREPARE(law_name)(params, launch_output(job));                       \
    bool good = true, stale = true;                                                                \
    dlrand_u32 attempt = 0, pending = 0;                                                           \
    DR_REAL values[DR_BLOCK_LANES] = {0};                                                          \
    EACH_ATTEMPT(part) {                                                                           \
      if (!attempt) pending = DR_OWN(slots_in)(to, part.column);                                   \
      const DR_TYPE(drawn) drawn = DR(draw_blocks)(stream, own_block(part, DR_BLOCK_LANES),        \
                                                   attempt, job->domain, (wanted)&job->draws);     \
      KEEP_ROLLED                                                                                  \
      for (dlrand_u32 slot = 0; slot < DR_BLOCK_LANES; slot++) {                                   \
        if (!(pending >> slot & 1)) continue;                                                      \
        if (stale) {                                                                               \
          good = DR_OWN(load_params)(job, data, part.row, part.column + slot, kinds, params);      \
          law = DR_PREPARE(law_name)(params, launch_output(job));                                  \
          stale = job->params_vary;                                                                \
        }                                                                                          \
        DR_TYPE(draws) from = DR(lane_draws)(&drawn, slot);                                        \
        from.present &= ~law.unused_draws;                                                         \
        const DR_TYPE(outcome) result =                                                            \
            good ? try_function(&law, &from) : DR(certain)(DR(marker)());                          \
        DR_OWN(set_slot)(values, slot, result.value);                                              \
        pending ^= (dlrand_u32)result.accepted << slot;                                            \
      }                                                                                            \
      if (pending && ++attempt < DLRAND_ATTEMPTS) continue;                                        \
      DR_OWN(store_results)(job, to, part.column, values, DR_BLOCK_LANES, counts);                 \
      attempt = 0;                                                                                 \
      part.column += DR_BLOCK_LANES;                                                               \
      if (part.column % LAW_UNIT(wanted, DR_BITS) == 0)                                            \
        part.column += part.stride - LAW_UNIT(wanted, DR_BITS);                                    \
    }                                                                                              \
  }

// Such an op's law depends on the 16-bit format at every step, so it has a loop for each.
DEVICE_FN bool DR_OWN(rounds)(const dlrand_kind *kinds) {
  return kinds[0] == DLRAND_KIND_FLOAT32_INPUT || kinds[1] == DLRAND_KIND_REAL_INPUT;
}

#define ELEMENTWISE_KERNEL(name, code, law_name, kinds, draws_read, common, discrete)              \
  DEFINE_DIRECT(DR_OWN(direct_##name), DR(try_##name), law_name, draws_read, discrete)             \
  DEFINE_ATTEMPTS(DR_OWN(attempt_##name), DR(try_##name), law_name, draws_read, discrete)          \
  DEVICE_FN void DR_OWN(write_##name)(const launch *job, buffers data, strip part) {               \
    const dlrand_kind all_kinds[] = {DLRAND_KINDS kinds};                                          \
    const dlrand_stream stream = load_stream(job, data, part.row.key);                             \
    const dlrand_output bf16 = {DLRAND_FORMAT_BF16, 0}, f16 = {DLRAND_FORMAT_F16, 0};              \
    if (!DR_OWN(rounds)(all_kinds))                                                                \
      DR_OWN(direct_##name)(job, data, &part, stream, all_kinds, launch_output(job));              \
    else if (job->format == DLRAND_FORMAT_BF16)                                                    \
      DR_OWN(direct_##name)(job, data, &part, stream, all_kinds, bf16);                            \
    else                                                                                           \
      DR_OWN(direct_##name)(job, data, &part, stream, all_kinds, f16);                             \
    DR_OWN(attempt_##name)(job, data, part, stream, all_kinds);                                    \
  }                                                                                                \
  DEFINE_STRIP_RUN(DR_OWN(run_##name), DR_OWN(write_##name), DR_BLOCK_LANES,                       \
                   LAW_UNIT(draws_read, DR_BITS))
#if DR_BITS == 32
DLRAND_EACH_ELEMENTWISE32(ELEMENTWISE_KERNEL)
#else
DLRAND_EACH_ELEMENTWISE64(ELEMENTWISE_KERNEL)
#endif
