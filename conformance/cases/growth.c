// growth: a later host's longer request works, as long as its new fields are zero.
#include "scene.h"

static void add_a_field(call *self) {
  self->request.size += 8;
}
static void grow_to_the_limit(call *self) {
  self->request.size = LARGEST_STRUCT;
}

static const scene scenes[] = {
    {"one-more-field", .out = {SHAPE(37)}, .alter = add_a_field, .wanted = is_usual},
    {"largest-request", .out = {SHAPE(37)}, .alter = grow_to_the_limit, .wanted = is_usual},
};

void add_growth_cases(catalogue *self) {
  add_scenes(self, scenes, LENGTH(scenes));
}
