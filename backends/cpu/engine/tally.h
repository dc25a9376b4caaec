// The least and the greatest element of each parameter, noted as tiles gather them.
#pragma once

#include "abi/private/measuring.h"
#include "tile.h"

#include <stdatomic.h>

// A minimum or a maximum may lose a NaN, and a sum does not. Infinities of both signs make one
// too, and the range then stays unknown although it could be known.
enum { LEAST, GREATEST, SUM, STATISTICS };

enum { NARROW_LANES = 16 }; // Of the widest instruction set.

// Elements. A shorter row does not repay gathering and tallying in vectors.
enum { VECTOR_ROW = 4 * NARROW_LANES };

// One thread's, for one parameter. It is kept by lane, in either width, so that no tile reduces it.
struct tally {
  VECTOR_ALIGNED float narrow[STATISTICS][NARROW_LANES];
  VECTOR_ALIGNED double wide[STATISTICS][NARROW_LANES / 2];
  int64_t count;
};

// All threads', for one parameter.
typedef struct joint_tally {
  _Atomic double least, greatest;
  _Atomic int64_t count;
} joint_tally;

// Each of these takes arrays with an entry for each tensor slot.
void start_joint_tallies(joint_tally *joint);
void start_tallies(struct tally *tallies);
void join_tallies(const struct tally *tallies, joint_tally *joint);

// A range is known only if a value was tallied for every element of the output, so a sampler that
// reads a parameter in another way costs time and nothing else.
void report_ranges(const struct plan *plan, joint_tally *joint, dlrand_measured_range *ranges);

// Adds the elements of a tile's tensor parameter to the statistics, one by one.
void tally_elements(const struct tile *tile, int param, struct tally *tally);
