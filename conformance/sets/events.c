// The ops with an event axis, of docs/spec/rows.md.
#include "building.h"

enum { COMPONENTS = 5 };

static recipe with_odd_shape(double odd) {
  return (recipe){up_to_double, .size = 0.7, .places = SOMEWHERE, .odd = odd};
}

void dirichlet_params(ref_type type, param_list *list) {
  const varied alpha = {list, 0, ""};
  ADD(list, "usual", ACCEPTED, tensor_of((recipe){up_to_double, 0.7, .length = COMPONENTS}));
  vary_row(alpha, "ones", ACCEPTED, (recipe){all_equal, .size = 1});
  vary_row(alpha, "above-one", ACCEPTED, (recipe){up_to_double, .size = 7});
  vary_row(alpha, "small", ACCEPTED, (recipe){up_to_double, .size = 0.01});
  vary_row(alpha, "many-magnitudes", ACCEPTED, (recipe){many_magnitudes, .size = 12});
  vary_row(alpha, "least", ACCEPTED, (recipe){all_equal, 0x1p-60, .type = REF_FLOAT32});
  vary_row(alpha, "greatest", ACCEPTED, (recipe){all_equal, 0x1p60, .type = REF_BFLOAT16});
  vary_row(alpha, "opposite-ends", ACCEPTED,
           (recipe){all_equal, 0x1p-60, .places = SOMEWHERE, .odd = 0x1p60, .type = REF_FLOAT64});
  vary_row(alpha, "nearly-one", ACCEPTED, (recipe){all_equal, 1 - 0x1p-40, .type = REF_FLOAT64});
  vary_row(alpha, "nearly-greatest", type == REF_FLOAT64 ? MARKED : ACCEPTED,
           (recipe){all_equal, 0x1.0000001p60, .type = REF_FLOAT64});
  vary_row(alpha, "too-small", MARKED,
           (recipe){all_equal, 2, .places = AT_LAST, .odd = just_below(type, 0x1p-60),
                    .type = REF_FLOAT64});
  vary_row(alpha, "too-large", MARKED,
           (recipe){all_equal, 2, .places = AT_FIRST, .odd = just_above(type, 0x1p60),
                    .type = REF_FLOAT64});
  vary_row(alpha, "zero", MARKED, with_odd_shape(0));
  vary_row(alpha, "negative", MARKED, with_odd_shape(-2));
  vary_row(alpha, "nan", MARKED, with_odd_shape(NOT_A_NUMBER));
  vary_row(alpha, "infinite", MARKED, with_odd_shape(INFINITE));
}

static void add_moments(param_list *list, const char *name, recipe mean, recipe cholesky) {
  mean.length = cholesky.length = COMPONENTS;
  ADD(list, name, ACCEPTED, tensor_of(mean), tensor_of(cholesky));
}

void multivariate_normal_params(ref_type type, param_list *list) {
  const recipe mean = {either_side, .size = 2}, cholesky = {lower_triangle, .size = 1.3};
  add_moments(list, "usual", mean, cholesky);
  add_moments(list, "standard", (recipe){all_equal, .size = 0}, (recipe){diagonal, .size = 1});
  add_moments(list, "zeros", (recipe){all_equal, .size = -0.0}, (recipe){all_equal, .size = 0});
  add_moments(list, "full-matrix", mean, (recipe){either_side, .size = 1});
  add_moments(list, "many-magnitudes", mean, (recipe){many_magnitudes, .size = 12});
  add_moments(list, "subnormal", (recipe){.entry = barely_normal}, (recipe){.entry = subnormal});
  add_moments(list, "overflows", (recipe){.entry = both_largest}, (recipe){.entry = both_largest});
  add_moments(list, "saturates", mean,
              (recipe){lower_triangle, ref_largest_finite(type), .type = REF_FLOAT64});
  add_moments(list, "beyond-float32", (recipe){many_magnitudes, 200, .type = REF_FLOAT64},
              cholesky);
  add_moments(list, "special-means", (recipe){.entry = special_values}, cholesky);
  add_moments(list, "special-factors", mean, (recipe){.entry = special_values});
  add_moments(list, "nan-in-the-last-column", mean,
              (recipe){either_side, 1, .places = AT_LAST, .odd = NOT_A_NUMBER});
}

void multinomial_params(ref_type type, param_list *list) {
  const ref_integer many = (ref_integer)fmin((double)ref_integer_max(type), 0x1p50);
  const param_value weights = tensor_of((recipe){up_to_double, 0.3, .length = COMPONENTS});
  // With the most trials that the type holds, the counts show the low bits of the weights.
  ADD(list, "usual", ACCEPTED, integer_scalar(many - 16), weights);
  ADD(list, "searched", ACCEPTED, integer_scalar(12), weights);
  ADD(list, "both-methods", ACCEPTED, integer_scalar(50), weights);
  vary_trial_count((varied){list, 0, "n-"}, type);
  vary_weights((varied){list, 1, "p-"});
  ADD(list, "no-trials-and-no-weight", MARKED, integer_scalar(0),
      tensor_of((recipe){all_equal, 0, .length = COMPONENTS}));
}
