// The exact law of a sampler: its distribution, rounded to the nearest value of its dtype, with the
// mass outside the documented support moved to the support's ends.
#pragma once

#include "sampler.h"

typedef struct law {
  sampler of;              // With its parameters rounded as the op rounds them.
  int64_t least, greatest; // The ordinals of the support's ends.
} law;

law law_of(sampler s);

// The probability of a value at most the one with this ordinal if `lower`, and else of one above
// it. Each is accurate where it is small.
double law_tail(const law *l, int64_t ordinal, bool lower);

// Some ops round their gammas to float32 before a last step. Where the whole law is at most some
// thousand float32 values wide, that shows as uneven shares of neighbouring values.
enum { INNER_ROUNDING_ULPS = 2 };
bool shows_inner_rounding(const law *l);

// The law's share beyond `most` and below -`most`, whatever the dtype.
double law_beyond(sampler s, double most);

// An ordinary call of a continuous op, from which the tests make that op's cases.
typedef struct central_case {
  sampler right;
  size_t param; // Adding `shift` to this one makes a sampler that the tests must catch.
  double shift;
  bool is_positive;
} central_case;

// It ends with a row of zeros.
extern const central_case CENTRAL_CASES[];

// NULL if the op has none.
const central_case *central_case_of(uint32_t op);

// Each central case, with one scale or shape at a time moved towards each end of its range.
void for_each_edge_case(dlrand_type type, void (*check)(sampler s));
