#include "draws.h"

#include "maths.h"

ref_draws ref_draws_of(const ref_element *element, ref_type a, uint32_t code) {
  return (ref_draws){
      .stream = element->stream, .index = element->index, .domain = 65536 * code, .a = a};
}

uint64_t ref_draw_x(ref_draws from, uint32_t s) {
  if (from.a == REF_FLOAT64)
    return ref_long(from.stream, from.index, from.attempt, from.domain + s);
  return ref_word(from.stream, from.index, from.attempt, from.domain + s);
}

// The middle of the w-th of 2^32 steps in the unit interval, or of 2^64 in float64.
static double middle_of_step(ref_type a, ref_integer w) {
  if (a == REF_FLOAT64) return (double)(2 * w + 1) * 0x1p-65;
  return ref_add(a, ref_multiply(a, ref_round(a, (double)(int64_t)w), 0x1p-32), 0x1p-33);
}

double ref_draw_z(ref_draws from, uint32_t s) {
  ref_type a = from.a;
  bool even = from.index % 2 == 0;
  from.index -= from.index % 2;
  double u = middle_of_step(a, ref_draw_x(from, s));
  from.index++;
  uint64_t angle_draw = ref_draw_x(from, s);
  double radius = ref_sqrt(a, ref_multiply(a, ref_log(a, u), -2));
  ref_point point = ref_cos_sin(a, a == REF_FLOAT64 ? angle_draw >> 11 : angle_draw >> 8);
  return ref_multiply(a, radius, even ? point.cosine : point.sine);
}

double ref_draw_v(ref_draws from, uint32_t s) {
  ref_type signed_type = from.a == REF_FLOAT64 ? REF_INT64 : REF_INT32;
  return middle_of_step(from.a, ref_integer_from_bits(signed_type, ref_draw_x(from, s)));
}

static double unit_from(ref_type a, double v) {
  return v < 0 ? ref_add(a, 1, v) : v;
}

double ref_draw_u(ref_draws from, uint32_t s) {
  return unit_from(from.a, ref_draw_v(from, s));
}

double ref_draw_e(ref_draws from, uint32_t s) {
  double v = ref_draw_v(from, s);
  return -ref_log_near_one(from.a, unit_from(from.a, v), v);
}
