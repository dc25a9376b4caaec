// growth: a later host's longer request works, as long as its new fields are zero.
#include "scene.h"

static const scene scenes[] = {
    {"one-more-field", .out = {SHAPE(37)}, .alter = {ADD_TO(request.size, 8)}, .wanted = is_usual},
    {"largest-request", .out = {SHAPE(37)}, .alter = {SET(request.size, LARGEST_STRUCT)},
     .wanted = is_usual},
};

void add_growth_cases(catalogue *self) {
  add_scenes(self, scenes, LENGTH(scenes));
}
