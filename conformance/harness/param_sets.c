#include "param_sets.h"

#include "basics.h"

#include <dlrand/abi.h>

#include <assert.h>
#include <math.h>

#define NOT_A_NUMBER ((double)NAN)
#define INFINITE ((double)INFINITY)

scalar real_scalar(double value) {
  return (scalar){DLRAND_PARAM_DOUBLE, {.real = value}};
}

scalar integer_scalar(ref_integer value) {
  return (scalar){value > INT64_MAX ? DLRAND_PARAM_UINT64 : DLRAND_PARAM_INT64,
                  {.integer = value, .real = (double)value}};
}

scalar unsigned_scalar(uint64_t value) {
  return (scalar){DLRAND_PARAM_UINT64, integer_scalar(value).value};
}

scalar string_scalar(const char *text, size_t size) {
  return (scalar){DLRAND_PARAM_STRING, {.text = text, .text_size = size}};
}

static void add(param_list *list, param_set set) {
  assert(list->count < LENGTH(list->sets));
  list->sets[list->count++] = set;
}

static void add_one(param_list *list, const char *name, acceptance fate, scalar value) {
  add(list, (param_set){name, fate, 0, {value}});
}

static void add_two(param_list *list, const char *name, scalar first, scalar second) {
  add(list, (param_set){name, ACCEPTED, 0, {first, second}});
}

static void add_reals(param_list *list, const char *name, acceptance fate, double first,
                      double second) {
  add(list, (param_set){name, fate, 0, {real_scalar(first), real_scalar(second)}});
}

void no_params(ref_type type, param_list *list) {
  (void)type;
  add(list, (param_set){.name = "plain"});
}

void integer_params(ref_type type, param_list *list) {
  (void)type;
  add_one(list, "usual", ACCEPTED, integer_scalar(0x123456789a));
  add_one(list, "zero", ACCEPTED, integer_scalar(0));
  add_one(list, "one", ACCEPTED, unsigned_scalar(1));
  add_one(list, "minus-one", ACCEPTED, integer_scalar(-1));
  add_one(list, "minus-128", ACCEPTED, integer_scalar(-128));
  add_one(list, "uint32-max", ACCEPTED, integer_scalar(UINT32_MAX));
  add_one(list, "past-32-bits", ACCEPTED, integer_scalar(0x100000001));
  add_one(list, "int64-min", ACCEPTED, integer_scalar(INT64_MIN));
  add_one(list, "uint64-max", ACCEPTED, integer_scalar(UINT64_MAX));
}

void string_params(ref_type type, param_list *list) {
  (void)type;
  // Most sets are the start of this, so that no NUL follows them.
  static const char path[300] = "encoder.weight/layers.11.attention.query";
  add_one(list, "usual", ACCEPTED, string_scalar(path, 14));
  add_one(list, "empty", ACCEPTED, string_scalar(path, 0));
  add_one(list, "1-byte", ACCEPTED, string_scalar(path, 1));
  add_one(list, "7-bytes", ACCEPTED, string_scalar(path, 7));
  add_one(list, "8-bytes", ACCEPTED, string_scalar(path, 8));
  add_one(list, "9-bytes", ACCEPTED, string_scalar(path, 9));
  add_one(list, "32-bytes", ACCEPTED, string_scalar(path, 32));
  add_one(list, "300-bytes", ACCEPTED, string_scalar(path, sizeof path));
  add_one(list, "inner-nul", ACCEPTED, string_scalar("x\0y", 3));
  add_one(list, "high-bytes", ACCEPTED, string_scalar("\xc3\xa9\xff\x80-\xfe", 6));
}

static double smallest_normal(ref_type type) {
  return ldexp(ref_smallest_subnormal(type), ref_precision(type) - 1);
}

// Rounds up to a 16-bit type directly, but down by way of float32, where it becomes a tie.
static double twice_rounded(ref_type type) {
  return 1 + ldexp(1, -ref_precision(type)) + 0x1p-40;
}

// Likewise to float32, directly or by way of float64.
static const uint64_t twice_rounded_integer = 0x8000008000000001;

static void add_non_finite(ref_type type, param_list *list) {
  add_reals(list, "first-nan", REFUSED_FOR_FIRST, NOT_A_NUMBER, 1);
  add_reals(list, "second-nan", REFUSED_FOR_SECOND, 0, NOT_A_NUMBER);
  add_reals(list, "first-infinite", REFUSED_FOR_FIRST, -INFINITE, 1);
  add_reals(list, "second-infinite", REFUSED_FOR_SECOND, 0, INFINITE);
  if (type == REF_FLOAT64) return;
  const double largest = ref_largest_finite(type);
  const double overflow = largest + (largest - ref_next_below(type, largest)) / 2;
  add_reals(list, "first-overflows", REFUSED_FOR_FIRST, -overflow, 1);
  add_reals(list, "second-overflows", REFUSED_FOR_SECOND, 0, overflow);
  add_reals(list, "rounds-to-largest", ACCEPTED, 0, largest + (overflow - largest) / 2);
}

void uniform_params(ref_type type, param_list *list) {
  const double tiny = ref_smallest_subnormal(type), largest = ref_largest_finite(type);
  add_reals(list, "usual", ACCEPTED, -0.7, 2.2);
  add_reals(list, "unit", ACCEPTED, 0, 1);
  add_reals(list, "narrow", ACCEPTED, 100, 101);
  add_reals(list, "negative", ACCEPTED, -101, -100);
  add_reals(list, "one-step", ACCEPTED, ref_next_below(type, 2), 2);
  add_reals(list, "equal", ACCEPTED, 1.5, 1.5);
  add_reals(list, "nearly-equal", ACCEPTED, 1, 1 + 0x1p-40);
  add_reals(list, "twice-rounded", ACCEPTED, twice_rounded(type), 3);
  add_reals(list, "from-minus-zero", ACCEPTED, -0.0, 1);
  add_reals(list, "to-minus-zero", ACCEPTED, -1, -0.0);
  add_reals(list, "minus-zeros", ACCEPTED, -0.0, -0.0);
  add_reals(list, "zero-to-minus-zero", ACCEPTED, 0, -0.0);
  add_reals(list, "minus-zero-to-zero", ACCEPTED, -0.0, 0);
  add_reals(list, "subnormal", ACCEPTED, -5 * tiny, 9 * tiny);
  add_reals(list, "partly-subnormal", ACCEPTED, 0, 3 * smallest_normal(type));
  add_reals(list, "to-smallest", ACCEPTED, -tiny, tiny);
  add_reals(list, "subnormal-to-zero", ACCEPTED, -3 * tiny, 0);
  add_reals(list, "widest", ACCEPTED, -largest / 2, largest / 2);
  add_reals(list, "topmost", ACCEPTED, ref_next_below(type, largest), largest);
  add_two(list, "integers", integer_scalar(-3), unsigned_scalar(7));
  if (type != REF_FLOAT16)
    add_two(list, "huge-integers", integer_scalar(-INT64_MAX),
            unsigned_scalar(twice_rounded_integer));
  add_reals(list, "reversed", REFUSED_TOGETHER, 2, 1);
  add_reals(list, "barely-reversed", REFUSED_TOGETHER, 1 + 0x1p-40, 1);
  add_reals(list, "reversed-in-float32", REFUSED_TOGETHER, 1 + 0x1p-20, 1);
  add_reals(list, "reversed-subnormal", REFUSED_TOGETHER, 2 * tiny, tiny);
  add_reals(list, "too-wide", REFUSED_TOGETHER, -largest, largest);
  add_non_finite(type, list);
}

void normal_params(ref_type type, param_list *list) {
  const double tiny = ref_smallest_subnormal(type), largest = ref_largest_finite(type);
  add_reals(list, "usual", ACCEPTED, 0.1, 1.7);
  add_reals(list, "standard", ACCEPTED, 0, 1);
  add_reals(list, "small-std", ACCEPTED, 0, 0.02);
  add_reals(list, "twice-rounded", ACCEPTED, twice_rounded(type), 0);
  add_reals(list, "minus-zero-mean", ACCEPTED, -0.0, 1);
  add_reals(list, "zeros", ACCEPTED, 0, 0);
  add_reals(list, "minus-zero-and-zero", ACCEPTED, -0.0, 0);
  add_reals(list, "minus-zeros", ACCEPTED, -0.0, -0.0);
  add_reals(list, "subnormal", ACCEPTED, 0, 3 * tiny);
  add_reals(list, "partly-subnormal", ACCEPTED, 5 * tiny, smallest_normal(type));
  add_reals(list, "saturates", ACCEPTED, 0, largest);
  add_reals(list, "saturates-above", ACCEPTED, largest, largest / 4);
  add_reals(list, "saturates-below", ACCEPTED, -largest, largest);
  add_two(list, "integers", integer_scalar(-3), unsigned_scalar(7));
  if (type != REF_FLOAT16)
    add_two(list, "huge-integers", unsigned_scalar(twice_rounded_integer), integer_scalar(1));
  add_reals(list, "negative-std", REFUSED_FOR_SECOND, 0, -1);
  add_reals(list, "negative-subnormal-std", REFUSED_FOR_SECOND, 0, -tiny);
  add_reals(list, "barely-negative-std", REFUSED_FOR_SECOND, 0, -1e-300);
  add_non_finite(type, list);
}

// Leaves out a range whose bounds no scalar can hold.
static void add_range(param_list *list, const char *name, acceptance fate, ref_integer low,
                      ref_integer high, uint32_t flags) {
  if (low >= INT64_MIN && low <= UINT64_MAX && high <= UINT64_MAX)
    add(list, (param_set){name, fate, flags, {integer_scalar(low), integer_scalar(high)}});
}

void randint_params(ref_type type, param_list *list) {
  const uint32_t inclusive = DLRAND_INCLUSIVE_HIGH;
  const ref_integer min = ref_integer_min(type), max = ref_integer_max(type), count = max - min + 1;
  // In the wide types a quarter of the usual draws are redrawn.
  add_range(list, "usual", ACCEPTED, 3, 4 + count / 8 * 3, 0);
  add_range(list, "digits", ACCEPTED, 0, 10, 0);
  add_range(list, "digits-inclusive", ACCEPTED, 0, 9, inclusive);
  add_range(list, "single", ACCEPTED, 5, 6, 0);
  add_range(list, "single-inclusive", ACCEPTED, 5, 5, inclusive);
  add_range(list, "power-of-two", ACCEPTED, 1, 65, 0);
  add_range(list, "bottom", ACCEPTED, min, min + 3, 0);
  add_range(list, "top", ACCEPTED, max - 2, max, inclusive);
  add_range(list, "half", ACCEPTED, min, min + count / 2, 0);
  add_range(list, "just-over-half", ACCEPTED, min, min + count / 2 + 1, 0);
  add_range(list, "all-but-one", ACCEPTED, min, max, 0);
  add_range(list, "full", ACCEPTED, min, max + 1, 0);
  add_range(list, "full-inclusive", ACCEPTED, min, max, inclusive);
  add_two(list, "unsigned-scalars", unsigned_scalar(2), unsigned_scalar(99));
  if (min < 0) add_range(list, "up-to-zero", ACCEPTED, -100, 0, 0);
  if (max >= INT32_MAX) add_range(list, "billion", ACCEPTED, 0, 1000000000, 0);
  if (max >= INT64_MAX) {
    add_range(list, "under-32-bits", ACCEPTED, 0, UINT32_MAX, 0);
    add_range(list, "32-bits", ACCEPTED, 0, UINT32_MAX, inclusive);
    add_range(list, "over-32-bits", ACCEPTED, 7, 0x100000008, 0);
  }
  add_range(list, "empty", REFUSED_TOGETHER, 5, 5, 0);
  add_range(list, "reversed", REFUSED_TOGETHER, 5, 4, inclusive);
  add_range(list, "ends-swapped", REFUSED_TOGETHER, max, min, inclusive);
  add_range(list, "low-too-small", REFUSED_FOR_FIRST, min - 1, 5, 0);
  add_range(list, "low-too-large", REFUSED_FOR_FIRST, max + 1, max + 2, 0);
  add_range(list, "high-too-small", REFUSED_FOR_SECOND, min, min, 0);
  add_range(list, "high-too-large", REFUSED_FOR_SECOND, 0, max + 2, 0);
  add_range(list, "high-too-large-inclusive", REFUSED_FOR_SECOND, 0, max + 1, inclusive);
}

void bernoulli_params(ref_type type, param_list *list) {
  (void)type;
  add_one(list, "usual", ACCEPTED, real_scalar(0.3));
  add_one(list, "half", ACCEPTED, real_scalar(0.5));
  add_one(list, "zero", ACCEPTED, real_scalar(0));
  add_one(list, "minus-zero", ACCEPTED, real_scalar(-0.0));
  add_one(list, "one", ACCEPTED, real_scalar(1));
  add_one(list, "integer-one", ACCEPTED, integer_scalar(1));
  add_one(list, "nearly-one", ACCEPTED, real_scalar(1 - 0x1p-53));
  add_one(list, "last-digit", ACCEPTED, real_scalar(1 - 0x1p-16));
  add_one(list, "first-digit", ACCEPTED, real_scalar(0x1p-16));
  add_one(list, "second-digit", ACCEPTED, real_scalar(0x1.8p-17));
  add_one(list, "subnormal", ACCEPTED, real_scalar(0x1p-1074));
  add_one(list, "negative", REFUSED_FOR_FIRST, real_scalar(-0.5));
  add_one(list, "barely-negative", REFUSED_FOR_FIRST, real_scalar(-0x1p-1074));
  add_one(list, "barely-over-one", REFUSED_FOR_FIRST, real_scalar(1 + 0x1p-52));
  add_one(list, "integer-two", REFUSED_FOR_FIRST, integer_scalar(2));
  add_one(list, "nan", REFUSED_FOR_FIRST, real_scalar(NOT_A_NUMBER));
  add_one(list, "infinite", REFUSED_FOR_FIRST, real_scalar(INFINITE));
}
