// One request as the reference sees it, with the starting contents of its tensors in host memory.
// Every tensor lies between guard bytes, which also fill its gaps.
#pragma once

#include "modes.h"
#include "reference/fill.h"
#include "roles.h"

enum { GUARD_BYTE = 0xa5 };

// Where the entries of a row lie: after each other, backwards, or each in a plane of its own. Here
// a row may also be a key's words, a sample's components or a matrix.
typedef enum row_order { ROWS_FORWARD, ROWS_BACKWARD, ROWS_IN_PLANES } row_order;

// How a tensor lies in memory. It leaves out the axes of a row, and strides count whole rows. Write
// one as {SHAPE(5, 7), STRIDES(1, 5)}.
typedef struct layout {
  int64_t shape[REF_MAX_RANK];
  int64_t strides[REF_MAX_RANK];
  uint64_t byte_offset; // Without one, the first element is aligned to 64 bytes.
  int rank;
  row_order rows; // Only with strides.
  bool has_strides;
} layout;

#define SHAPE(...)                                                                                 \
  .rank = (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), .shape = {__VA_ARGS__}
#define STRIDES(...) .has_strides = true, .strides = {__VA_ARGS__}

// A request's tensors.
enum { SLOT_OUT, SLOT_KEYS, SLOT_PARAM, SLOT_STATE = SLOT_PARAM + REF_MAX_PARAMS, SLOT_COUNT };

typedef struct trial {
  pair subject;
  ref_request model;
  param_set params;
  float_mode mode;                   // In which the plugin is called.
  size_t bytes[SLOT_COUNT];          // Guards included; 0 if the slot has no memory of its own.
  uint64_t byte_offsets[SLOT_COUNT]; // As the layouts gave them.
} trial;

void trial_free(trial *self);

// Tensors that are already there stay as they are.
void trial_set_params(trial *self, const param_set *params);

// Gives a slot new memory, full of guard bytes. A row has `row_axes` axes of `length`.
void trial_place(trial *self, int slot, ref_type type, const layout *place, int row_axes,
                 int64_t length);
void trial_release(trial *self, int slot);

// Lays a slot's tensor out anew, with the same elements. Its memory becomes one equal window for
// each place on the axis, in rising or falling order, with guards at both ends of each.
void trial_cut_into_windows(trial *self, int slot, int axis, bool backwards);

bool is_guard(const unsigned char *bytes, size_t size);

// Its `memory` is NULL if the slot is not in use.
const ref_tensor *trial_tensor(const trial *self, int slot);

// Memory as the reference leaves it, guards included. `state` is NULL if the trial has none.
typedef struct expected_memory {
  unsigned char *out, *state;
} expected_memory;

expected_memory trial_expected(const trial *self);
void expected_free(expected_memory *self);
