// One use of a key, as the key-reuse check remembers it.
#ifndef DLRAND_CORE_KEY_USE_H
#define DLRAND_CORE_KEY_USE_H

#include "call.h"

enum { REGION_AXES = 4 };

// The logical indices first + sum of step * x, with 0 <= x <= last.
typedef struct index_region {
  uint64_t first, run_length;
  int rank; // -1 if they do not fit, and then only `first` is known.
  struct {
    int64_t step, last;
  } axes[REGION_AXES];
} index_region;

typedef struct key_use {
  dlrand_key key;
  uint32_t op;
  DLDataType dtype;
  uint64_t data;    // A fold's integer, or the hash of its text.
  uint64_t samples; // In each key's run.
  union {
    index_region region; // Of a draw or a split.
    char text[64];       // The start of a folded string.
  } detail;
} key_use;

// The uses in a valid call: one for each key and folded integer that it reads.
typedef struct use_list {
  const dlrand_request *request;
  uint64_t count; // 0 if it uses no key, or keeps its keys or integers on a device.
  key_use use;    // What they share, and the latest from dlrand_select_use.
} use_list;

void dlrand_list_uses(const draw_call *call, use_list *list);
void dlrand_select_use(use_list *list, uint64_t number);

static inline bool dlrand_is_fold(uint32_t op) {
  return op == DLRAND_OP_FOLD_IN || op == DLRAND_OP_FOLD_IN_STRING;
}

// Uses that clash have the same hash.
uint64_t dlrand_hash_use(const key_use *use);
bool dlrand_uses_clash(const key_use *a, const key_use *b);

// Such as "normal (56 x float32)".
dlrand_text dlrand_use_text(const key_use *use);

#endif
