// An element's draws at one attempt: "Common rules" and "Maths" in docs/spec/scalars.md.
#pragma once

#include "ops.h"

#define REF_LAST_ATTEMPT 127

typedef struct ref_draws {
  ref_stream stream;
  uint64_t index;
  uint32_t attempt;
  uint32_t domain; // D
  ref_type a;
} ref_draws;

// At attempt 0, in the domains of the op with this code.
ref_draws ref_draws_of(const ref_element *element, ref_type a, uint32_t code);

// `s` is the sub-draw.
uint64_t ref_draw_x(ref_draws from, uint32_t s);
double ref_draw_z(ref_draws from, uint32_t s);
double ref_draw_v(ref_draws from, uint32_t s);
double ref_draw_u(ref_draws from, uint32_t s);
double ref_draw_e(ref_draws from, uint32_t s);
