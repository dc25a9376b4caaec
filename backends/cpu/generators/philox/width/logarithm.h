// The kernel's logarithm in stages, for up to four vectors that advance together. It is included
// once for each width.

typedef struct DR_OWN_TYPE(logs) {
  DR_REAL e[4], f[4], quotient[4], square[4], sum[4];
} DR_OWN_TYPE(logs);

DLRAND_FN void DR_OWN(start_log)(DR_OWN_TYPE(logs) *logs, int v, DR_TYPE(reduced) x) {
  logs->e[v] = x.e;
  logs->f[v] = x.f;
  logs->quotient[v] = DR_EITHER(x.f, dlrand_log_quotient64(x.f));
}

// Stages 0 to 2 take three terms each. After stage 3, `sum` has the logarithms.
DLRAND_FN void DR_OWN(advance_logs)(DR_OWN_TYPE(logs) *logs, int count, int stage) {
  static const DR_SCALAR terms[] = DLRAND_JOIN(DLRAND_LOG_TERMS, DR_BITS, );
  enum { TERMS = sizeof terms / sizeof *terms };
  UNROLL
  for (int i = 3 * stage; i < 3 * stage + 3; i++) {
    const DR_REAL term = DR(splat_f)(i < TERMS ? terms[i] : 0);
    UNROLL
    for (int v = 0; v < count; v++) {
      if (i == 0) {
        logs->square[v] = DR_MUL(logs->quotient[v], logs->quotient[v]);
        logs->sum[v] = term;
      } else if (i < TERMS) {
        logs->sum[v] = DR_FMA(logs->sum[v], DR_EITHER(logs->f[v], logs->square[v]), term);
      } else if (i == 9) {
        const DR_TYPE(reduced) x = {logs->e[v], logs->f[v]};
        logs->sum[v] =
            DR_EITHER(dlrand_finish_log32(x, logs->square[v], logs->sum[v]),
                      dlrand_finish_log64(x, logs->quotient[v], logs->square[v], logs->sum[v]))
                .value;
      }
    }
  }
}
