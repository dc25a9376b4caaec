// The logarithm of a Poisson probability in Loader's (2000) form, which keeps its precision at any
// rate. It is float64 only. coefficients.sollya derives the table.

// A table would need a gather, so each entry is a selection.
DLRAND_FN dlrand_vf64 dlrand_entry_up_to(dlrand_vf64 k, double last, double entry,
                                         dlrand_vf64 later) {
  return dlrand_pick64(DR_AT_MOST(k, dlrand_splat_f64(last)), dlrand_splat_f64(entry), later);
}

// log k! less Stirling's formula, given r = 1 / k.
DLRAND_FN dlrand_vf64 dlrand_stirling_error(dlrand_vf64 k, dlrand_vf64 r) {
  const dlrand_vf64 square = DR_MUL(r, r);
  dlrand_vf64 y = dlrand_horner64(dlrand_splat_f64(1. / 1188), square, -1. / 1680);
  y = dlrand_horner64(y, square, 1. / 1260);
  y = dlrand_horner64(y, square, -1. / 360);
  y = DR_MUL(r, dlrand_horner64(y, square, 1. / 12));
  if (!dlrand_any64(DR_AT_MOST(k, DR_K(15.)))) return y;
  y = dlrand_entry_up_to(k, 15, 0x1.6c08f6f194a1p-8, y);
  y = dlrand_entry_up_to(k, 14, 0x1.86076c002d4a7p-8, y);
  y = dlrand_entry_up_to(k, 13, 0x1.a40514700f36cp-8, y);
  y = dlrand_entry_up_to(k, 12, 0x1.c7018733aa9c6p-8, y);
  y = dlrand_entry_up_to(k, 11, 0x1.f0593088014f8p-8, y);
  y = dlrand_entry_up_to(k, 10, 0x1.10f9d4c0743a7p-7, y);
  y = dlrand_entry_up_to(k, 9, 0x1.2f4871b12ab64p-7, y);
  y = dlrand_entry_up_to(k, 8, 0x1.552805e7b3076p-7, y);
  y = dlrand_entry_up_to(k, 7, 0x1.85d4d612e4a86p-7, y);
  y = dlrand_entry_up_to(k, 6, 0x1.c6b167bebdf36p-7, y);
  y = dlrand_entry_up_to(k, 5, 0x1.10b4e513fcbedp-6, y);
  y = dlrand_entry_up_to(k, 4, 0x1.54a2662fd78a9p-6, y);
  y = dlrand_entry_up_to(k, 3, 0x1.c579a268d80b3p-6, y);
  y = dlrand_entry_up_to(k, 2, 0x1.52a9b923ea649p-5, y);
  return dlrand_entry_up_to(k, 1, 0x1.4c071bcda0a5bp-4, y);
}

// `shortfall` is rate - k, from a caller who may know it better than that difference would.
DLRAND_FN dlrand_vf64 dlrand_poisson_log_mass(dlrand_vf64 k, dlrand_vf64 rate,
                                              dlrand_vf64 shortfall) {
  const dlrand_vf64 r = DR_DIV(DR_K(1.), k);
  const dlrand_vf64 excess =
      dlrand_negate64(dlrand_log_near64(DR_MUL(rate, r), DR_MUL(shortfall, r)).rest);
  const dlrand_vf64 cost = DR_FMA(DR_K(0.5), dlrand_log64(DR_MUL(DR_K(0x1.921fb54442d18p2), k)),
                                  DR_FMA(k, excess, dlrand_stirling_error(k, r)));
  return dlrand_negate64(dlrand_pick64(DR_AT_MOST(k, DR_K(0.)), rate, cost));
}
