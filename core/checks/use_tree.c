// Each node bounds its subtree's uses, as in an interval tree. The depth is logarithmic.
// NOLINTBEGIN(misc-no-recursion)
#include "use_tree.h"

static size_t bucket_of(uint64_t group) {
  return (group ^ group >> 32) % USE_BUCKETS;
}

static uint64_t priority(const use_node *node) {
  const uint64_t x = node->number * 0x9e3779b97f4a7c15U;
  return (x ^ x >> 32) * 0x9e3779b97f4a7c15U;
}

static bool follows(const use_node *a, const use_node *b) {
  if (a->group != b->group) return a->group > b->group;
  if (a->bounds.least[0] != b->bounds.least[0]) return a->bounds.least[0] > b->bounds.least[0];
  return a->number > b->number;
}

static use_node *refresh(use_node *node) {
  node->subtree_bounds = node->bounds;
  for (int side = 0; side < 2; side++)
    if (node->children[side])
      dlrand_widen_bounds(&node->subtree_bounds, &node->children[side]->subtree_bounds);
  return node;
}

static use_node *insert(use_node *root, use_node *node) {
  if (!root) return refresh(node);
  const int side = follows(node, root);
  use_node *child = root->children[side] = insert(root->children[side], node);
  if (child != node || priority(child) <= priority(root)) {
    dlrand_widen_bounds(&root->subtree_bounds, &node->bounds);
    return root;
  }
  root->children[side] = child->children[!side];
  child->children[!side] = refresh(root);
  return refresh(child);
}

static use_node *merge(use_node *before, use_node *after) {
  if (!before || !after) return before ? before : after;
  if (priority(before) > priority(after)) {
    before->children[1] = merge(before->children[1], after);
    return refresh(before);
  }
  after->children[0] = merge(before, after->children[0]);
  return refresh(after);
}

static use_node *take_out(use_node *root, const use_node *node) {
  if (root == node) return merge(root->children[0], root->children[1]);
  const int side = follows(node, root);
  root->children[side] = take_out(root->children[side], node);
  return refresh(root);
}

void dlrand_insert_use(use_tree *tree, use_node *node) {
  use_node **root = &tree->roots[bucket_of(node->group)];
  node->children[0] = node->children[1] = NULL;
  *root = insert(*root, node);
}

void dlrand_remove_use(use_tree *tree, const use_node *node) {
  use_node **root = &tree->roots[bucket_of(node->group)];
  *root = take_out(*root, node);
}

// The highest node of the group, from `node` down. All the others are below it.
static const use_node *top_of(const use_node *node, uint64_t group) {
  while (node && node->group != group) node = node->children[group > node->group];
  return node;
}

static const use_node *search(const use_node *node, uint64_t group, const key_use *use,
                              const use_bounds *bounds) {
  node = top_of(node, group);
  if (!node || !dlrand_bounds_meet(&node->subtree_bounds, bounds)) return NULL;
  if (dlrand_bounds_meet(&node->bounds, bounds) && dlrand_uses_clash(&node->use, use)) return node;
  const use_node *found = search(node->children[0], group, use, bounds);
  return found ? found : search(node->children[1], group, use, bounds);
}

// Among the group's uses. All of a key's draws are parts of one, so the first speaks for the rest.
static const use_node *search_group(const use_tree *tree, uint64_t group, key_use *use,
                                    bool joins) {
  const use_node *top = top_of(tree->roots[bucket_of(group)], group);
  if (!top || dlrand_uses_clash(&top->use, use)) return top;
  if (joins) memcpy(use->periods, top->use.periods, sizeof use->periods);
  use_bounds bounds;
  return dlrand_bound_use(use, &top->use, &bounds) ? search(top, group, use, &bounds) : NULL;
}

const use_node *dlrand_find_clash(const use_tree *tree, use_node *node) {
  key_use *use = &node->use;
  node->group = dlrand_hash_use(use, dlrand_kind_of_use(use));
  const use_node *found = search_group(tree, node->group, use, true);
  (void)dlrand_bound_use(use, use, &node->bounds);
  if (found || dlrand_kind_of_use(use) == USE_AS_NAME) return found;
  const use_kind other = dlrand_kind_of_use(use) == USE_AS_FOLD ? USE_AS_DRAW : USE_AS_FOLD;
  return search_group(tree, dlrand_hash_use(use, other), use, false);
}
// NOLINTEND(misc-no-recursion)
