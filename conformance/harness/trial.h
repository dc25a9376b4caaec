// One request as the reference sees it, with the starting contents of its tensors in host memory.
// Every tensor lies between guard bytes, which also fill its gaps.
#ifndef DLRAND_CONFORMANCE_TRIAL_H
#define DLRAND_CONFORMANCE_TRIAL_H

#include "modes.h"
#include "op_table.h"
#include "reference/fill.h"

enum { GUARD_BYTE = 0xa5 };

// Where a tensor of keys has its words: after each other, backwards, or each in a plane of its own.
typedef enum word_order { WORDS_FORWARD, WORDS_BACKWARD, WORDS_IN_PLANES } word_order;

// How a tensor lies in memory. For a tensor of keys it leaves out the axis of words, and strides
// count whole keys. Write one as {SHAPE(5, 7), STRIDES(1, 5)}.
typedef struct layout {
  int64_t shape[REF_MAX_RANK];
  int64_t strides[REF_MAX_RANK];
  uint64_t byte_offset; // Without one, the first element is aligned to 64 bytes.
  int rank;
  word_order words; // Only with strides.
  bool has_strides;
} layout;

#define SHAPE(...)                                                                                 \
  .rank = (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), .shape = {__VA_ARGS__}
#define STRIDES(...) .has_strides = true, .strides = {__VA_ARGS__}

// A request's tensors.
enum { SLOT_OUT, SLOT_KEYS, SLOT_PARAM, SLOT_COUNT = SLOT_PARAM + REF_MAX_PARAMS };

typedef struct trial {
  pair subject;
  ref_request model;
  param_set params;
  uint64_t run_length;
  float_mode mode;                   // In which the plugin is called.
  size_t bytes[SLOT_COUNT];          // Guards included; 0 if the slot has no memory of its own.
  uint64_t byte_offsets[SLOT_COUNT]; // As the layouts gave them.
} trial;

// With a fixed key and the op's usual parameters. Give it an output next.
void trial_start(trial *self, pair subject);
void trial_free(trial *self);

void trial_set_params(trial *self, const param_set *params);
void trial_set_output(trial *self, const layout *place);

// trial_start, with these parameters unless they are NULL, and a dense output of one axis.
void trial_start_run(trial *self, pair subject, const param_set *params, int64_t length);

// Distinct keys for as many batch axes as the layout has.
void trial_add_keys(trial *self, ref_type type, const layout *place);

// Makes a parameter a tensor, whose elements are good values near the usual one.
void trial_add_param(trial *self, int which, ref_type type, const layout *place);

// Does so for every parameter that can be a tensor, in the output's shape.
void trial_add_full_params(trial *self);

// Makes the keys, or a parameter, the output itself, and fills it as above.
void trial_share_output(trial *self, int slot);

// Sets a tensor parameter's element, rounded or wrapped to its type.
void trial_store_param(trial *self, int which, int64_t number, const ref_param *value);

// Its `memory` is NULL if the slot is not in use.
const ref_tensor *trial_tensor(const trial *self, int slot);

// The output's memory, guards included, as the reference leaves it. The caller frees it.
unsigned char *trial_expected(const trial *self);

#endif
