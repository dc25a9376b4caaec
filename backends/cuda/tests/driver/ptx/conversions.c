// cvt.
#include "decoder.h"
#include "machine.h"

#include <math.h>

typedef struct half_format {
  int fraction_bits, least_exponent;
  uint64_t infinity;
} half_format;

static half_format format_of(const value_type *type) {
  return type->name[0] == 'b' ? (half_format){7, -126, 0x7f80} : (half_format){10, -14, 0x7c00};
}

static double half_value(uint64_t bits, half_format format) {
  const uint64_t size = bits & 0x7fff, one = 1ULL << format.fraction_bits;
  const int exponent = (int)(size >> format.fraction_bits);
  double value = size == format.infinity ? INFINITY : NAN;
  if (size < format.infinity)
    value = ldexp((double)(exponent ? one | size % one : size),
                  format.least_exponent + (exponent ? exponent - 1 : 0) - format.fraction_bits);
  return bits & 0x8000 ? -value : value;
}

// It rounds in the thread's mode.
static uint64_t half_result(double value, half_format format) {
  if (isnan(value)) return 0x7fff;
  const uint64_t sign = signbit(value) ? 0x8000 : 0;
  if (isinf(value)) return sign | format.infinity;
  const int exponent = ilogb(value) > format.least_exponent ? ilogb(value) : format.least_exponent;
  const uint64_t size = ((uint64_t)(exponent - format.least_exponent) << format.fraction_bits) +
                        (uint64_t)fabs(nearbyint(ldexp(value, format.fraction_bits - exponent)));
  if (size < format.infinity) return sign | size;
  // On x86, fegetround would give the x87 unit's mode, which is still the caller's.
  const bool overflows = nearbyint(copysign(0.75, value)) != 0;
  return sign | (format.infinity - !overflows);
}

static bool is_float(const value_type *type) {
  return type->kind == 'f' || type->kind == 'h';
}

static uint64_t greatest_of(const value_type *type) {
  return type->mask - type->sign;
}

static uint64_t integer_result(double value, const value_type *to, const value_type *from) {
  if (isnan(value)) return to->bits == 64 || from->bits == 64 ? 1ULL << (to->bits - 1) : 0;
  if (value <= -(double)to->sign) return -to->sign;
  if (value >= (double)greatest_of(to)) return greatest_of(to);
  return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

// The variant is 0, or which of these rounds the value to an integer first.
static double (*const TO_INTEGER[])(double) = {NULL, nearbyint, trunc, floor, ceil};

static void run_from_float(warp *self, const instruction *step, uint32_t lanes) {
  const value_type *to = step->type, *from = step->source_type;
  FOR_LANES(lane, lanes) {
    const uint64_t bits = OPERAND(1)[lane];
    double value = from->kind == 'h'  ? half_value(bits, format_of(from))
                   : from->bits == 32 ? as_float(bits)
                                      : as_double(bits);
    if (step->variant) value = TO_INTEGER[step->variant](value);
    OPERAND(0)
    [lane] = !is_float(to)     ? extend(integer_result(value, to, from), *to)
             : to->kind == 'h' ? half_result(value, format_of(to))
             : to->bits == 32  ? float_result((float)value)
                               : double_result(value);
  }
}

static void run_between_integers(warp *self, const instruction *step, uint32_t lanes) {
  uint64_t *result = OPERAND(0);
  const uint64_t *source = OPERAND(1);
  const value_type to = *step->type, from = *step->source_type;
  EACH_LANE(lanes, result[lane] = extend(extend(source[lane], from), to));
}

static void run_saturating(warp *self, const instruction *step, uint32_t lanes) {
  const value_type *to = step->type;
  FOR_LANES(lane, lanes) {
    uint64_t value = extend(OPERAND(1)[lane], *step->source_type);
    if (value & step->source_type->sign)
      value = -value > to->sign ? -to->sign : value;
    else if (value > greatest_of(to))
      value = greatest_of(to);
    OPERAND(0)[lane] = value;
  }
}

// Their `type` is the source's.
// clang-format off
LANEWISE(static, s32_to_float, float_result((float)(int32_t)a))
LANEWISE(static, to_float, float_result(type.sign ? (float)(int64_t)extend(a, type) : (float)(a & type.mask)))
LANEWISE(static, to_double, double_result(type.sign ? (double)(int64_t)extend(a, type) : (double)(a & type.mask)))
// clang-format on

static void emit_conversion(decoder *self, const value_type *to, const value_type *from,
                            float_rules rules, operand result, operand source) {
  instruction *step = NULL;
  if (is_float(from)) {
    step = emit(self, run_from_float, to, result, source, SINK);
    step->variant = (uint8_t)(1 + TAKE_CHOICE(self, "rni", "rzi", "rmi", "rpi"));
  } else if (!is_float(to)) {
    step = emit(self, rules.saturates ? run_saturating : run_between_integers, to, result, source,
                SINK);
  } else if (to->kind == 'f') {
    handler *narrow = from == type_named("s32") ? run_s32_to_float : run_to_float;
    step = emit(self, to->bits == 32 ? narrow : run_to_double, from, result, source, SINK);
  } else {
    refuse_instruction(self);
  }
  step->source_type = from;
}

bool decode_conversion(decoder *self) {
  if (!is(self->opcode, "cvt")) return false;
  const value_type *to = take_type(self), *from = take_type(self);
  const float_rules rules = take_float_rules(self);
  const operand result = take_destination(self);
  const operand source = prepare_float(self, rules, from, take_source(self), 0);
  emit_rounding(self, rules, true);
  if (to->kind == 'h' && to->bits == 32) { // A pair, whose first source is its upper half.
    const operand low = TEMPORARY + LANES, high = TEMPORARY;
    emit_conversion(self, to, from, rules, high, source);
    emit_conversion(self, to, from, rules, low, take_source(self));
    emit(self, run_pack, to, result, low, high)->elements = 2;
  } else {
    emit_conversion(self, to, from, rules, result, source);
  }
  emit_rounding(self, rules, false);
  finish_float(self, rules, to, result);
  return true;
}
