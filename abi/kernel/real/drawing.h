// Making the draws of one element, or of one block's elements. It has one lane: see attempts.h.

typedef struct DR_TYPE(drawn) {
  dlrand_block blocks[DLRAND_SUB_DRAWS];
  unsigned present;
} DR_TYPE(drawn);

// One attempt's block for each of the sub-draws in `present`. The others are zeros.
DLRAND_FN DR_TYPE(drawn) DR(draw_blocks)(dlrand_stream stream, dlrand_u64 block, dlrand_u32 attempt,
                                         dlrand_u32 domain, unsigned present) {
  DR_TYPE(drawn) result;
  result.present = present;
  DLRAND_UNROLL_ON_DEVICE
  for (dlrand_u32 sub = 0; sub < DLRAND_SUB_DRAWS; sub++)
    result.blocks[sub] = present >> sub & 1 ? DR(draw_block)(stream, block, attempt, domain + sub,
                                                             dlrand_form_of(present, sub))
                                            : dlrand_make_block(0, 0);
  return result;
}

// The draws of the block's element `lane`.
DLRAND_FN DR_TYPE(draws) DR(lane_draws)(const DR_TYPE(drawn) *drawn, dlrand_u32 lane) {
  DR_TYPE(draws) result;
  result.present = drawn->present;
  DLRAND_UNROLL_ON_DEVICE
  for (int sub = 0; sub < DLRAND_SUB_DRAWS; sub++)
    result.at[sub] = DR(drawn_lane)(drawn->blocks[sub], lane);
  return result;
}

// The draws of the element at that logical index.
DLRAND_FN DR_TYPE(draws) DR(draws_at)(dlrand_stream stream, dlrand_u64 index, dlrand_u32 attempt,
                                      dlrand_u32 domain, unsigned present) {
  const DR_TYPE(drawn) drawn =
      DR(draw_blocks)(stream, index / DR_BLOCK_LANES, attempt, domain, present);
  return DR(lane_draws)(&drawn, (dlrand_u32)(index % DR_BLOCK_LANES));
}

// A dirichlet component's pair.
DLRAND_FN DR_TYPE(variate) DR(component_at)(dlrand_stream stream, dlrand_u64 index, DR_REAL alpha,
                                            dlrand_output out) {
  for (dlrand_u32 attempt = 0;; attempt++) {
    const DR_TYPE(draws) from =
        DR(draws_at)(stream, index, attempt, dlrand_domain_of(DLRAND_CODE_DIRICHLET),
                     alpha < 1 ? DLRAND_BOOSTED_DRAWS : DLRAND_GAMMA_DRAWS);
    const DR_TYPE(variate) result = DR(try_component)(alpha, &from, out);
    if (result.accepted || attempt == DLRAND_ATTEMPTS - 1) return result;
  }
}
