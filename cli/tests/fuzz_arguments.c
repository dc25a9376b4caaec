// Any words after `dlrand draw` are refused, or give a box inside its tensor. Nothing is opened.
#include "../draw_arguments.h"
#include "support/fuzzing.h"

enum { MOST_WORDS = 40 };

// A byte from 128 up that is alone on its line stands for one of these.
static const char *const PHRASES[] = {
    "--seed=1", "--key",  "--shape",        "--global-shape", "--offset", "--dtype",
    "--format", "-o",     "--inclusive",    "normal",         "randint",  "permutation",
    "split",    "choice", "fold_in_string", "high=9",         "n=5",      "text=a"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_text(data, size), *rest = text, *words[MOST_WORDS + 2] = {"draw"};
  for (int i = 1; i <= MOST_WORDS && rest; i++) {
    words[i] = strsep(&rest, "\n");
    const unsigned char first = (unsigned char)*words[i];
    if (first >= 128 && !words[i][1])
      words[i] = (char *)PHRASES[first % (sizeof PHRASES / sizeof *PHRASES)];
  }
  draw_options options = {0};
  draw_spec spec = {0};
  writer out = {0};
  if (read_draw_spec(&(command_line){.words = words}, &options, &spec, &out)) {
    REQUIRE(dlrand_type_in(out.type, spec.op->types));
    REQUIRE(spec.shape.rank <= DLRAND_MAX_RANK);
    for (int axis = 0; axis < spec.shape.rank; axis++)
      REQUIRE(spec.shape.at[axis] >= 0 && spec.offset.at[axis] >= 0 &&
              spec.offset.at[axis] <= spec.global_shape.at[axis] - spec.shape.at[axis]);
  }
  free(text);
  return 0;
}
