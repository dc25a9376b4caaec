// The selection ops of `threefry` and `nx`.
#include "building.h"

#include <string.h>

// Each class costs the reference a draw or a place in a sort, so rows are short.
enum { CLASSES = 7, ITEMS = 300, RANKED_CLASSES = 101 };

static const ref_integer most_items = (ref_integer)1 << 31;

void threefry_categorical_params(ref_type type, param_list *list) {
  const recipe usual = {either_side, .size = 3, .length = CLASSES};
  const varied logits = {list, 0, "logits-"}, temperature = {list, 1, "temperature-"};
  ADD(list, "usual", ACCEPTED, tensor_of(usual), real_scalar(1));
  vary_integer(temperature, "integer", true, 1);
  vary(temperature, "half", UNSUPPORTED, real_scalar(0.5));
  vary(temperature, "zero", UNSUPPORTED, integer_scalar(0));
  vary_logits(logits, ACCEPTED);
  vary_row(logits, "tied-by-rounding", ACCEPTED, (recipe){few_levels, 1024, .type = REF_BFLOAT16});
  vary_row(logits, "many-infinite", ACCEPTED,
           (recipe){either_side, 3, .places = SCATTERED, .odd = INFINITE});
  if (ref_type_size(type) > 1) return;
  recipe longest = usual;
  longest.length = (int64_t)ref_integer_max(type) + 2;
  vary(logits, "too-many", REFUSED_FOR_FIRST, tensor_of(longest));
}

void add_small_counts(ref_type type, const param_value others[REF_MAX_PARAMS], param_list *list) {
  const varied n = {list, 0, ""};
  const ref_integer most = ref_integer_max(type) + 1;
  add_set(list, "usual", ACCEPTED, others)->values[0] = integer_scalar(most > ITEMS ? ITEMS : 101);
  vary_integer(n, "hundred", true, 100);
  vary_integer(n, "one", true, 1);
  vary_integer(n, "two", true, 2);
  vary(n, "unsigned", ACCEPTED, unsigned_scalar(17));
  vary_integer(n, "negative", false, -1);
  if (ref_type_size(type) == 1) vary_integer(n, "greatest", true, most);
  if (ref_type_size(type) <= 2) vary_integer(n, "too-large", false, most + 1);
}

static void add_counts(ref_type type, int replace, param_list *list) {
  add_small_counts(
      type, (param_value[REF_MAX_PARAMS]){{0}, absent_param(), integer_scalar(replace)}, list);
  if (ref_integer_max(type) > most_items)
    vary((varied){list, 0, ""}, "over-31-bits", UNSUPPORTED, integer_scalar(most_items + 1));
}

void sorted_params(ref_type type, param_list *list) {
  add_counts(type, 0, list);
}

void bounded_choice_params(ref_type type, param_list *list) {
  const varied n = {list, 0, ""}, replace = {list, 2, "replace-"};
  add_counts(type, 1, list);
  vary_integer(replace, "two", false, 2);
  vary_integer(replace, "negative", false, -1);
  if (ref_type_size(type) == 2) vary_integer(n, "greatest", true, ref_integer_max(type) + 1);
  if (ref_type_size(type) < 4) return;
  vary_integer(n, "over-16-bits", true, 0x10001);
  vary_integer(n, "billion", true, 1000000000);
  vary_integer(n, "31-bits", true, most_items);
}

void scanned_choice_params(ref_type type, param_list *list) {
  weighted_choice_params(type, list);
  for (param_set *set = list->sets; set < list->sets + list->count; set++)
    if (strcmp(set->name, "near-largest") == 0) set->expected = MARKED; // Their sum overflows.
}

void ranked_choice_params(ref_type type, param_list *list) {
  add_weighted_choices(type, RANKED_CLASSES, 0, list);
}
