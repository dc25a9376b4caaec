// The remembered uses of keys, arranged so that one that clashes with a new use is found without
// visiting the many that do not, such as the other shards of one draw.
#pragma once

#include "key_use.h"

enum { USE_BUCKETS = 1 << 15 };

// A treap's node, ordered by its use's group and place. It is the caller's memory.
typedef struct use_node {
  key_use use;
  uint64_t number; // The caller's, and different in each.
  uint64_t group;
  use_bounds bounds, subtree_bounds;
  struct use_node *children[2];
} use_node;

// Zero is empty.
typedef struct use_tree {
  use_node *roots[USE_BUCKETS];
} use_tree;

// A remembered use that clashes with the node's, or NULL. The caller has set `use` and `number`.
const use_node *dlrand_find_clash(const use_tree *tree, use_node *node);

// The node has been through dlrand_find_clash.
void dlrand_insert_use(use_tree *tree, use_node *node);

void dlrand_remove_use(use_tree *tree, const use_node *node);
