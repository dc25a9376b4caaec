// The selection ops of docs/spec/rows.md.
#include "building.h"

enum { CLASSES = 37, LONG_ROW = 300 };

// The greatest n or K whose indices the type holds.
static ref_integer most_classes(ref_type type) {
  return type == REF_UINT64 ? (ref_integer)1 << 63 : ref_integer_max(type) + 1;
}

static param_value row_of(recipe entries, ref_integer length) {
  entries.length = (int64_t)length;
  return tensor_of(entries);
}

static recipe with_odd_logit(odd_places places, double odd) {
  return (recipe){either_side, .size = 3, .places = places, .odd = odd};
}

void vary_logits(varied logits, acceptance with_infinity) {
  vary_row(logits, "equal", ACCEPTED, (recipe){all_equal, .size = -7.3});
  vary_row(logits, "signed-zeros", ACCEPTED, (recipe){either_side, .size = 0});
  vary_row(logits, "peaked", ACCEPTED, (recipe){either_side, .size = 40});
  vary_row(logits, "rising", ACCEPTED, (recipe){rising, .size = 0.1});
  vary_row(logits, "far-below-zero", ACCEPTED, (recipe){up_to_double, .size = -1000});
  vary_row(logits, "overflowing-gaps", ACCEPTED, (recipe){.entry = both_largest});
  vary_row(logits, "masked", ACCEPTED, with_odd_logit(SCATTERED, -INFINITE));
  vary_row(logits, "only-first", ACCEPTED, (recipe){all_equal, -INFINITE, .places = AT_FIRST});
  vary_row(logits, "only-last", ACCEPTED, (recipe){all_equal, -INFINITE, .places = AT_LAST});
  vary_row(logits, "all-masked", MARKED, (recipe){all_equal, .size = -INFINITE});
  vary_row(logits, "nan", MARKED, with_odd_logit(SOMEWHERE, NOT_A_NUMBER));
  vary_row(logits, "nan-first", MARKED, with_odd_logit(AT_FIRST, NOT_A_NUMBER));
  vary_row(logits, "nan-last", MARKED, with_odd_logit(AT_LAST, NOT_A_NUMBER));
  vary_row(logits, "infinite", with_infinity, with_odd_logit(SOMEWHERE, INFINITE));
}

static void add_logits(param_list *list, const char *name, acceptance expected, recipe logits,
                       double temperature) {
  ADD(list, name, expected, row_of(logits, CLASSES), real_scalar(temperature));
}

// The logits' type decides how the temperature is rounded, and so whether it is good.
static void add_rounded_temperatures(param_list *list) {
  const recipe narrow = {either_side, 3, .type = REF_FLOAT32};
  const recipe wide = {either_side, 3, .type = REF_FLOAT64};
  add_logits(list, "hottest-float32", ACCEPTED, (recipe){near_largest, .type = REF_FLOAT32},
             ref_largest_finite(REF_FLOAT32));
  add_logits(list, "hottest-float64", ACCEPTED, (recipe){near_largest, .type = REF_FLOAT64},
             ref_largest_finite(REF_FLOAT64));
  add_logits(list, "too-hot-for-float32", REFUSED_TOGETHER, narrow, least_overflow(REF_FLOAT32));
  add_logits(list, "rounds-to-minus-zero", ACCEPTED, narrow, -1e-300);
  add_logits(list, "negative-in-float64", REFUSED_TOGETHER, wide, -1e-300);
}

void categorical_params(ref_type type, param_list *list) {
  const recipe usual = {either_side, .size = 3};
  const varied temperature = {list, 1, "temperature-"};
  add_logits(list, "usual", ACCEPTED, usual, 0.7);
  vary_integer(temperature, "one", true, 1);
  vary_good(temperature, "zero", 0);
  vary_good(temperature, "minus-zero", -0.0);
  vary_good(temperature, "cold", 0.02);
  vary_good(temperature, "hot", 1e30);
  vary_bad(temperature, "negative", -1);
  vary_bad(temperature, "negative-subnormal", -0x1p-149);
  vary_bad(temperature, "nan", NOT_A_NUMBER);
  vary_bad(temperature, "infinite", INFINITE);
  add_rounded_temperatures(list);
  add_logits(list, "tied-at-zero", ACCEPTED, (recipe){few_levels, .size = -1}, 0);
  add_logits(list, "masked-at-zero", ACCEPTED, with_odd_logit(SCATTERED, -INFINITE), 0);
  add_logits(list, "barely-normal-at-zero", ACCEPTED, (recipe){.entry = barely_normal}, 0);
  add_logits(list, "barely-normal", ACCEPTED, (recipe){.entry = barely_normal}, 0x1p-127);
  vary_logits((varied){list, 0, "logits-"}, MARKED);
  if (ref_type_size(type) > 1) return;
  const varied logits = {list, 0, ""};
  vary(logits, "most-classes", ACCEPTED, row_of(usual, most_classes(type)));
  vary(logits, "too-many-classes", REFUSED_FOR_FIRST, row_of(usual, most_classes(type) + 1));
}

static param_value usual_count(ref_type type) {
  return integer_scalar(most_classes(type) / 4 * 3 + 5);
}

static void vary_count(varied n, ref_type type) {
  vary_integer(n, "hundred", true, 100);
  vary_integer(n, "one", true, 1);
  vary_integer(n, "two", true, 2);
  vary(n, "unsigned", ACCEPTED, unsigned_scalar(17));
  vary_integer(n, "32", true, 32);
  vary_integer(n, "33", true, 33);
  vary_integer(n, "just-over-half", true, most_classes(type) / 2 + 1);
  vary_integer(n, "nearly-greatest", true, most_classes(type) - 1);
  vary_integer(n, "greatest", true, most_classes(type));
  if (ref_type_size(type) == 8) {
    vary_integer(n, "32-bits", true, 0x100000000);
    vary_integer(n, "over-32-bits", true, 0x100000001);
  }
  vary_integer(n, "too-large", false, most_classes(type) + 1);
  vary_integer(n, "negative", false, -1);
  vary_integer(n, "uint64-max", false, UINT64_MAX);
}

void permutation_params(ref_type type, param_list *list) {
  ADD(list, "usual", ACCEPTED, usual_count(type));
  vary_count((varied){list, 0, ""}, type);
}

void shuffle_params(ref_type type, param_list *list) {
  (void)type;
  const varied x = {list, 0, ""};
  ADD(list, "usual", ACCEPTED, row_of((recipe){0}, LONG_ROW), integer_scalar(-1));
  vary(x, "short", ACCEPTED, row_of((recipe){0}, 19));
  vary(x, "one", ACCEPTED, row_of((recipe){0}, 1));
  vary(x, "32", ACCEPTED, row_of((recipe){0}, 32));
  vary(x, "33", ACCEPTED, row_of((recipe){0}, 33));
}

static void add_even_choices(ref_type type, int replace, param_list *list) {
  ADD(list, "usual", ACCEPTED, usual_count(type), absent_param(), integer_scalar(replace));
  vary_count((varied){list, 0, ""}, type);
}

void choice_params(ref_type type, param_list *list) {
  const varied replace = {list, 2, "replace-"};
  add_even_choices(type, 1, list);
  vary(replace, "unsigned", ACCEPTED, unsigned_scalar(1));
  vary_integer(replace, "two", false, 2);
  vary_integer(replace, "negative", false, -1);
  vary_integer(replace, "past-32-bits", false, 0x100000001);
}

void unique_choice_params(ref_type type, param_list *list) {
  add_even_choices(type, 0, list);
}

void add_weighted_choices(ref_type type, int classes, int replace, param_list *list) {
  const recipe usual = {up_to_double, .size = 0.3};
  const ref_integer most = most_classes(type);
  ADD(list, "usual", ACCEPTED, integer_scalar(classes), row_of(usual, classes),
      integer_scalar(replace));
  vary_weights((varied){list, 1, ""});
  vary_integer((varied){list, 0, ""}, "n-below-k", false, classes - 1);
  vary_integer((varied){list, 0, ""}, "n-above-k", false, classes + 1);
  if (ref_type_size(type) > 1) return;
  ADD(list, "most-classes", ACCEPTED, integer_scalar(most), row_of(usual, most),
      integer_scalar(replace));
  ADD(list, "too-many-classes", REFUSED_TOGETHER, integer_scalar(most + 1), row_of(usual, most + 1),
      integer_scalar(replace));
}

void weighted_choice_params(ref_type type, param_list *list) {
  add_weighted_choices(type, CLASSES, 1, list);
}

// No index may reach K, so the row is longer than most cases' runs.
void weighted_unique_choice_params(ref_type type, param_list *list) {
  add_weighted_choices(type, ref_type_size(type) > 1 ? LONG_ROW : 101, 0, list);
}
