// The randint of JAX and Nx, for each width. It needs no floats. threefry.h includes it.

// `half_word` is 2 to the half of the draws' width. A size of 0 stands for the whole word.
DLRAND_FN DR_WORD DR(two_draw_remainder)(DR_WORD a, DR_WORD b, DR_WORD size, DR_WORD reciprocal,
                                         DR_WORD half_word) {
  const DR_WORD root = DR(remainder)(half_word, size, reciprocal);
  const DR_WORD multiplier = DR(remainder)(root * root, size, reciprocal);
  return DR(remainder)(DR(remainder)(a, size, reciprocal) * multiplier +
                           DR(remainder)(b, size, reciprocal),
                       size, reciprocal);
}
