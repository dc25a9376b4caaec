// A request's geometry, apart from any op, so that one table of scenes serves every op.
#pragma once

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
  alteration alter;
  pair_filter *wanted; // NULL for every main type.
  struct {
    uint32_t op;
    ref_type type;
  } only; // Unless `op` is 0, the one pair that it is for.
  scene_params params;
  bool has_index_strides;
  bool cpu_only;
} scene;

#define INDEX_STRIDES(...) .has_index_strides = true, .index_strides = {__VA_ARGS__}

// The scenes must be static.
void add_scenes(catalogue *self, const scene *scenes, size_t count);

// A shuffle's geometry, which includes its input's.
typedef struct shuffling {
  const char *name;
  ref_integer axis;
  layout out, x;
  layout keys; // Of rank 0 for none.
  uint64_t origin, run_length;
  uint32_t flags;
  bool has_index_strides;
  bool usual_type_only, cpu_only;
  bool is_refused;
} shuffling;

// Its case's `data` is a shuffling.
case_body run_shuffling;
