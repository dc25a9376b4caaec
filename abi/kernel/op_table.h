// The op table: one row for each op, in the order of their codes. The validator, the command and
// every backend expand it, so it has no variadic macro, which OpenCL C lacks.
// docs/new-op.md says how to add a row.
#ifndef DLRAND_KERNEL_OP_TABLE_H
#define DLRAND_KERNEL_OP_TABLE_H

#include "portable.h"

// What a parameter may be. ops.h describes each, and real/rules.h judges their values.
typedef enum dlrand_kind {
  DLRAND_KIND_NONE,
  DLRAND_KIND_NUMBER, // This and the next have rules of their op's own.
  DLRAND_KIND_INTEGER,
  DLRAND_KIND_STRING,
  DLRAND_KIND_LOCATION,
  DLRAND_KIND_SCALE,
  DLRAND_KIND_SHAPE,
  DLRAND_KIND_LOWER_BOUND,
  DLRAND_KIND_UPPER_BOUND, // It follows its lower bound.
  DLRAND_KIND_CENTER,
  DLRAND_KIND_SPREAD,
  DLRAND_KIND_PROBABILITY,
  DLRAND_KIND_SUCCESS_RATE,
  DLRAND_KIND_RATE,
  DLRAND_KIND_TRIALS,
  DLRAND_KIND_TEMPERATURE,
  DLRAND_KIND_POPULATION,
  DLRAND_KIND_SETTING,
  DLRAND_KIND_INPUT,
  DLRAND_KIND_FLOAT32_INPUT,
  DLRAND_KIND_ROW,
  DLRAND_KIND_OPTIONAL_ROW,
  DLRAND_KIND_MATRIX,
  DLRAND_KIND_COUNT
} dlrand_kind;

// Sets of draws: a sub-draw's word X, or the standard normal Z or exponential E that it gives.
enum { DLRAND_SUB_DRAWS = 6 };
enum { DLRAND_X0 = 1, DLRAND_X1 = 2 };
enum { DLRAND_Z0 = 0x101, DLRAND_Z3 = DLRAND_Z0 << 3 };
enum { DLRAND_E0 = 0x10001, DLRAND_E1 = DLRAND_E0 << 1, DLRAND_E2 = DLRAND_E0 << 2 };
enum {
  DLRAND_GAMMA_DRAWS = DLRAND_Z0 | DLRAND_E1,
  DLRAND_BOOSTED_DRAWS = DLRAND_GAMMA_DRAWS | DLRAND_E2
};

typedef enum dlrand_draw_form {
  DLRAND_DRAW_WORD,
  DLRAND_DRAW_NORMAL,
  DLRAND_DRAW_EXPONENTIAL
} dlrand_draw_form;

DLRAND_FN dlrand_draw_form dlrand_form_of(unsigned draws, dlrand_u32 sub) {
  if (draws >> 8 >> sub & 1) return DLRAND_DRAW_NORMAL;
  return draws >> 16 >> sub & 1 ? DLRAND_DRAW_EXPONENTIAL : DLRAND_DRAW_WORD;
}

// A row is FAMILY(name, CODE, output types, usual type, parameters, sampler). There are four places
// for parameters, each (name, kind, the default that front ends offer).
//
// REAL, ROUNDING and COUNT rows make each element alone, in both widths, in float32 only and in
// float64 only. Backends build their kernels from the row, whose sampler is (the name of its law,
// all the draws that it may read, the draws of its usual case). OWN and ROWS rows have kernels of
// their own; the latter are the ops of docs/stream-rows.md, and end in their output's event rank.
// clang-format off
#define DLRAND_NO (none, NONE, 0)
#define DLRAND_LOC_SCALE ((loc, LOCATION, "0"), (scale, SCALE, "1"), DLRAND_NO, DLRAND_NO)
#define DLRAND_ONE(first) (first, DLRAND_NO, DLRAND_NO, DLRAND_NO)
#define DLRAND_TWO(first, second) (first, second, DLRAND_NO, DLRAND_NO)
#define DLRAND_EACH_OP(OWN, REAL, ROUNDING, COUNT, ROWS) \
  OWN(key, KEY, KEY, UINT64, DLRAND_ONE((seed, INTEGER, 0)), 0) \
  OWN(split, SPLIT, KEY, UINT64, DLRAND_ONE(DLRAND_NO), 0) \
  OWN(fold_in, FOLD_IN, KEY, UINT64, DLRAND_ONE((data, INTEGER, 0)), 0) \
  OWN(fold_in_string, FOLD_IN_STRING, KEY, UINT64, DLRAND_ONE((text, STRING, 0)), 0) \
  OWN(bits, BITS, INTEGER, UINT32, DLRAND_ONE(DLRAND_NO), 0) \
  OWN(uniform, UNIFORM, FLOAT, FLOAT32, DLRAND_TWO((low, NUMBER, "0"), (high, NUMBER, "1")), 0) \
  OWN(normal, NORMAL, FLOAT, FLOAT32, DLRAND_TWO((mean, NUMBER, "0"), (std, NUMBER, "1")), 0) \
  OWN(randint, RANDINT, INTEGER, INT32, DLRAND_TWO((low, INTEGER, "0"), (high, INTEGER, 0)), 0) \
  OWN(bernoulli, BERNOULLI, ALL, BOOL, DLRAND_ONE((p, PROBABILITY, "0.5")), 0) \
  REAL(truncated_normal, TRUNCATED_NORMAL, FLOAT, FLOAT32, \
       ((low, LOWER_BOUND, "-2"), (high, UPPER_BOUND, "2"), (mean, CENTER, "0"), (std, SPREAD, "1")), \
       (truncation, DLRAND_Z0 | DLRAND_X1 | DLRAND_E2, DLRAND_Z0)) \
  REAL(exponential, EXPONENTIAL, FLOAT, FLOAT32, DLRAND_ONE((scale, SCALE, "1")), (stretch, DLRAND_E0, DLRAND_E0)) \
  REAL(gumbel, GUMBEL, FLOAT, FLOAT32, DLRAND_LOC_SCALE, (affine, DLRAND_E0, DLRAND_E0)) \
  REAL(laplace, LAPLACE, FLOAT, FLOAT32, DLRAND_LOC_SCALE, (affine, DLRAND_X0, DLRAND_X0)) \
  REAL(logistic, LOGISTIC, FLOAT, FLOAT32, DLRAND_LOC_SCALE, (affine, DLRAND_X0, DLRAND_X0)) \
  REAL(cauchy, CAUCHY, FLOAT, FLOAT32, DLRAND_LOC_SCALE, (affine, DLRAND_X0, DLRAND_X0)) \
  REAL(lognormal, LOGNORMAL, FLOAT, FLOAT32, DLRAND_TWO((mean, LOCATION, "0"), (std, SCALE, "1")), \
       (affine, DLRAND_Z0, DLRAND_Z0)) \
  REAL(gamma, GAMMA, FLOAT, FLOAT32, DLRAND_TWO((alpha, SHAPE, 0), (scale, SCALE, "1")), \
       (gamma, DLRAND_BOOSTED_DRAWS, DLRAND_GAMMA_DRAWS)) \
  REAL(loggamma, LOGGAMMA, FLOAT, FLOAT32, DLRAND_ONE((alpha, SHAPE, 0)), \
       (loggamma, DLRAND_BOOSTED_DRAWS, DLRAND_GAMMA_DRAWS)) \
  REAL(beta, BETA, FLOAT, FLOAT32, DLRAND_TWO((a, SHAPE, 0), (b, SHAPE, 0)), \
       (beta, DLRAND_BOOSTED_DRAWS | DLRAND_BOOSTED_DRAWS << 3, 0)) \
  REAL(chisquare, CHISQUARE, FLOAT, FLOAT32, DLRAND_ONE((df, SHAPE, 0)), \
       (chisquare, DLRAND_BOOSTED_DRAWS, DLRAND_GAMMA_DRAWS)) \
  REAL(student_t, STUDENT_T, FLOAT, FLOAT32, DLRAND_ONE((df, SHAPE, 0)), \
       (student_t, DLRAND_BOOSTED_DRAWS | DLRAND_Z3, DLRAND_GAMMA_DRAWS | DLRAND_Z3)) \
  OWN(rademacher, RADEMACHER, SIGNED, INT32, DLRAND_ONE(DLRAND_NO), 0) \
  COUNT(geometric, GEOMETRIC, INTEGER, INT64, DLRAND_ONE((p, SUCCESS_RATE, 0)), (geometric, DLRAND_E0, DLRAND_E0)) \
  COUNT(poisson, POISSON, INTEGER, INT64, DLRAND_ONE((rate, RATE, "1")), (poisson, DLRAND_X0 | DLRAND_X1, 0)) \
  COUNT(binomial, BINOMIAL, INTEGER, INT64, DLRAND_TWO((n, TRIALS, 0), (p, PROBABILITY, 0)), \
        (binomial, DLRAND_X0 | DLRAND_X1, 0)) \
  ROWS(dirichlet, DIRICHLET, FLOAT, FLOAT32, DLRAND_ONE((alpha, ROW, 0)), 1) \
  ROWS(multivariate_normal, MULTIVARIATE_NORMAL, FLOAT, FLOAT32, DLRAND_TWO((mean, ROW, 0), (cholesky, MATRIX, 0)), 1) \
  ROWS(multinomial, MULTINOMIAL, INTEGER, INT64, DLRAND_TWO((n, TRIALS, 0), (p, ROW, 0)), 1) \
  ROWS(categorical, CATEGORICAL, INTEGER, INT64, DLRAND_TWO((logits, ROW, 0), (temperature, TEMPERATURE, "1")), 0) \
  ROWS(choice, CHOICE, INTEGER, INT64, ((n, POPULATION, 0), (p, OPTIONAL_ROW, 0), (replace, SETTING, "1"), DLRAND_NO), 0) \
  ROWS(permutation, PERMUTATION, INTEGER, INT64, DLRAND_ONE((n, POPULATION, 0)), 0) \
  ROWS(shuffle, SHUFFLE, ALL, FLOAT32, DLRAND_TWO((x, INPUT, 0), (axis, SETTING, "0")), 0) \
  OWN(dropout, DROPOUT, FLOAT, FLOAT32, DLRAND_TWO((x, INPUT, 0), (p, PROBABILITY, "0.5")), 0) \
  REAL(add_noise, ADD_NOISE, FLOAT, FLOAT32, DLRAND_TWO((x, INPUT, 0), (std, SCALE, "1")), (affine, DLRAND_Z0, DLRAND_Z0)) \
  ROUNDING(stochastic_round, STOCHASTIC_ROUND, NARROW, BFLOAT16, DLRAND_ONE((x, FLOAT32_INPUT, 0)), \
           (rounding, DLRAND_X0, DLRAND_X0))

// For the families that an expansion leaves out.
#define DLRAND_SKIP(name, code, types, usual, params, sampler)

// The parts of a row's tuples.
#define DLRAND_PASTE3(a, b, c) a##b##c
#define DLRAND_JOIN(a, b, c) DLRAND_PASTE3(a, b, c)
#define DLRAND_KIND_OF(name, kind, usual) DLRAND_KIND_##kind
#define DLRAND_KINDS(a, b, c, d) DLRAND_KIND_OF a, DLRAND_KIND_OF b, DLRAND_KIND_OF c, DLRAND_KIND_OF d
#define DLRAND_LAW_OF(law, draws, usual) law
#define DLRAND_DRAWS_OF(law, draws, usual) (draws)
#define DLRAND_USUAL_DRAWS_OF(law, draws, usual) (usual)
// clang-format on

// abi.h's op codes, for device code, which cannot include it.
#define DLRAND_LIST_CODE(name, code, types, usual, params, sampler) DLRAND_CODE_##code,
enum {
  DLRAND_CODE_NONE,
  DLRAND_EACH_OP(DLRAND_LIST_CODE, DLRAND_LIST_CODE, DLRAND_LIST_CODE, DLRAND_LIST_CODE,
                 DLRAND_LIST_CODE) DLRAND_CODE_END
};

// The first domain of an op from bernoulli on. A fused op has that of the op that it fuses.
DLRAND_FN dlrand_u32 dlrand_domain_of(dlrand_u32 op) {
  switch (op) {
    case DLRAND_CODE_ADD_NOISE: return 0;
    case DLRAND_CODE_DROPOUT: return DLRAND_CODE_BERNOULLI << 16;
    case DLRAND_CODE_SHUFFLE: return DLRAND_CODE_PERMUTATION << 16;
    default: return op << 16;
  }
}

// The last attempt of a rejection sampler stands.
enum { DLRAND_ATTEMPTS = 128 };

#endif
