// A request's geometry, apart from any op, so that one table of scenes serves every op.
#ifndef DLRAND_CONFORMANCE_SCENE_H
#define DLRAND_CONFORMANCE_SCENE_H

#include "catalogue.h"

// Unless a scene says otherwise, it runs twice: with scalar parameters, and with tensors.
typedef enum scene_params { SCALARS_AND_TENSORS, ONLY_SCALARS, ONLY_TENSORS } scene_params;

typedef struct scene {
  const char *name;
  layout out, keys;
  int key_bits;   // 64 or 32 for a key batch.
  int batch_rank; // Where there are no keys to give it.
  uint64_t origin;
  int64_t index_strides[4];
  uint64_t run_length;
  alteration *alter;
  pair_filter *wanted; // NULL for every main type.
  scene_params params;
  bool has_index_strides;
  bool cpu_only;
} scene;

#define INDEX_STRIDES(...) .has_index_strides = true, .index_strides = {__VA_ARGS__}

// The scenes must be static.
void add_scenes(catalogue *self, const scene *scenes, size_t count);

#endif
