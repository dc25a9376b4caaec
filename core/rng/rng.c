// Making, seeding and spawning Rngs. docs/rng.md fixes how their keys are derived.
#include "rng.h"

typedef struct root_name {
  const char *text; // For philox.
  uint32_t number;  // For generators that cannot fold in a string.
} root_name;

static const root_name DRAWS = {"dlrand.rng.draw", 0x64726177};
static const root_name SPAWNS = {"dlrand.rng.spawn", 0x7370776e};

// Restoring a state repeats these folds, so the key-reuse check must not see them.
static dlrand_status fold(const dlrand_rng *rng, const dlrand_key *key, dlrand_param data,
                          dlrand_key *child, dlrand_error *error) {
  static const dlrand_options unchecked = {.size = sizeof unchecked, .check_flags = DLRAND_REPLAY};
  const uint32_t op =
      data.kind == DLRAND_PARAM_STRING ? DLRAND_OP_FOLD_IN_STRING : DLRAND_OP_FOLD_IN;
  return dlrand_derive_keys(rng->context, op, key, &data, 1, child, &unchecked, error);
}

static bool is_philox(const dlrand_rng *rng) {
  return strcmp(rng->zero_key.generator, "philox") == 0;
}

static dlrand_status derive_root(const dlrand_rng *rng, const dlrand_key *key, root_name name,
                                 dlrand_key *root, dlrand_error *error) {
  const dlrand_param data = is_philox(rng) ? dlrand_string(name.text, (uint32_t)strlen(name.text))
                                           : dlrand_uint(name.number);
  return fold(rng, key, data, root, error);
}

// Gives the root's child number `*count`, and counts it.
static dlrand_status take_child(const dlrand_rng *rng, const dlrand_key *root, uint64_t *count,
                                dlrand_key *child, dlrand_error *error) {
  if (*count == UINT64_MAX)
    return DLRAND_INVALID(error, "the Rng has used all 2^64 - 1 of its keys; seed it again");
  const uint64_t number = (*count)++;
  if (is_philox(rng)) return fold(rng, root, dlrand_uint(number), child, error);
  DLRAND_TRY(fold(rng, root, dlrand_uint(number >> 32), child, error));
  return fold(rng, child, dlrand_uint(number & UINT32_MAX), child, error);
}

dlrand_status dlrand_take_draw_key(const rng_turn *turn, dlrand_key *key, dlrand_error *error) {
  return take_child(turn->rng, &turn->position->draw_root, &turn->position->draws, key, error);
}

dlrand_status dlrand_set_rng_key(const dlrand_rng *rng, rng_position *position,
                                 const dlrand_key *key, dlrand_error *error) {
  position->key = *key;
  return rng->state_bytes ? DLRAND_OK : derive_root(rng, key, DRAWS, &position->draw_root, error);
}

rng_turn dlrand_begin_turn(dlrand_rng *rng) {
  const uint32_t process = dlrand_process_id();
  const bool forked_in_a_turn = dlrand_lock(&rng->lock, process);
  const int current = atomic_load_explicit(&rng->current, memory_order_relaxed);
  // The parent's thread goes on with that turn, and takes the next values.
  if (forked_in_a_turn) rng->positions[current].claim.lost = true;
  rng_position *copy = &rng->positions[!current];
  *copy = rng->positions[current];
  copy->state = rng->states + !current * rng->state_bytes;
  memcpy(copy->state, rng->positions[current].state, (size_t)rng->state_bytes);
  return (rng_turn){rng, copy, process};
}

dlrand_status dlrand_end_turn(const rng_turn *turn, dlrand_status status) {
  dlrand_rng *rng = turn->rng;
  if (status == DLRAND_OK)
    atomic_store_explicit(&rng->current, (int)(turn->position - rng->positions),
                          memory_order_release);
  dlrand_unlock(&rng->lock);
  return status;
}

dlrand_status dlrand_claim_draw(const rng_turn *turn, dlrand_error *error) {
  if (!turn->position->seeded) return DLRAND_OK;
  stream_claim *kept = &turn->rng->positions[turn->position == turn->rng->positions].claim;
  const bool taken = dlrand_take_claim(kept, turn->process);
  turn->position->claim = *kept;
  if (taken) return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_KEY_REUSED,
                     "another process has drawn from its copy of this Rng, so these values would "
                     "repeat; give each worker a new child from spawn, or draw from fold_in of a "
                     "key and the sample's id");
}

static dlrand_status start_from(const rng_turn *turn, uint64_t seed, bool seeded,
                                dlrand_error *error) {
  const dlrand_rng *rng = turn->rng;
  rng_position *position = turn->position;
  *position = (rng_position){
      .seed = seed, .process = turn->process, .seeded = seeded, .state = position->state};
  if (seeded) DLRAND_TRY(dlrand_start_claim(rng->context, turn->process, &position->claim, error));
  const DLTensor state = dlrand_state_tensor(rng, position->state);
  const dlrand_options options = {.size = sizeof options,
                                  .state = rng->state_bytes ? &state : NULL};
  const dlrand_param param = dlrand_uint(seed);
  dlrand_key key;
  DLRAND_TRY(dlrand_derive_keys(rng->context, DLRAND_OP_KEY, &rng->zero_key, &param, 1, &key,
                                &options, error));
  return dlrand_set_rng_key(rng, position, &key, error);
}

dlrand_status dlrand_ensure_seed(const rng_turn *turn, dlrand_error *error) {
  if (turn->position->seeded || turn->position->process == turn->process) return DLRAND_OK;
  uint64_t seed = 0;
  DLRAND_TRY(dlrand_read_entropy(&seed, error));
  return start_from(turn, seed, false, error);
}

dlrand_status dlrand_rng_seed(dlrand_rng *rng, uint64_t seed, dlrand_error *error) {
  if (!rng) return DLRAND_INVALID(error, "rng is NULL");
  const rng_turn turn = dlrand_begin_turn(rng);
  DLRAND_TRY(dlrand_end_turn(&turn, start_from(&turn, seed, true, error)));
  dlrand_serve_every_device(rng);
  return DLRAND_OK;
}

dlrand_status dlrand_rng_initial_seed(dlrand_rng *rng, uint64_t *seed, dlrand_error *error) {
  if (!rng) return DLRAND_INVALID(error, "rng is NULL");
  if (!seed) return DLRAND_INVALID(error, "seed is NULL; it is where the result goes");
  const rng_turn turn = dlrand_begin_turn(rng);
  const dlrand_status status = dlrand_ensure_seed(&turn, error);
  if (status == DLRAND_OK) *seed = turn.position->seed;
  return dlrand_end_turn(&turn, status);
}

dlrand_status dlrand_rng_create(dlrand_context *context, const char *generator,
                                const uint64_t *seed, dlrand_rng **rng, dlrand_error *error) {
  if (!rng) return DLRAND_INVALID(error, "rng is NULL; it is where the result goes");
  const dlrand_generator *found = NULL;
  DLRAND_TRY(dlrand_host_generator(context, generator, &found, error));
  void *memory = NULL;
  DLRAND_TRY(dlrand_host_allocate(
      &context->host, sizeof(dlrand_rng) + 2 * (size_t)found->state_bytes, &memory, error));
  dlrand_rng *made = memory;
  made->context = context;
  made->zero_key = found->zero_key;
  made->state_bytes = found->state_bytes;
  made->positions[0].state = made->states;
  return dlrand_hand_over_rng(made, seed ? dlrand_rng_seed(made, *seed, error) : DLRAND_OK, rng);
}

dlrand_status dlrand_hand_over_rng(dlrand_rng *made, dlrand_status status, dlrand_rng **rng) {
  if (status == DLRAND_OK)
    *rng = made;
  else
    dlrand_destroy_rng(made);
  return status;
}

void dlrand_rng_free(dlrand_rng *rng) {
  if (rng && !rng->is_default) dlrand_destroy_rng(rng);
}

const char *dlrand_rng_generator(const dlrand_rng *rng) {
  return rng ? rng->zero_key.generator : NULL;
}

dlrand_status dlrand_require_keyed(const dlrand_rng *rng, const char *what, dlrand_error *error) {
  if (!rng) return DLRAND_INVALID(error, "rng is NULL");
  if (!rng->state_bytes) return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_UNSUPPORTED,
                     "the generator %.14s derives no keys, so its Rng has no %s",
                     rng->zero_key.generator, what);
}

// A child is as reproducible as its parent, so it takes the parent's seed, process and standing.
static dlrand_status start_children(const rng_turn *turn, size_t count, dlrand_rng *const *children,
                                    dlrand_error *error) {
  DLRAND_TRY(dlrand_ensure_seed(turn, error));
  rng_position *parent = turn->position;
  dlrand_key root;
  DLRAND_TRY(derive_root(turn->rng, &parent->key, SPAWNS, &root, error));
  for (size_t i = 0; i < count; i++) {
    rng_position *child = &children[i]->positions[0];
    child->seed = parent->seed;
    child->process = parent->process;
    child->seeded = parent->seeded;
    child->claim = dlrand_child_claim(&parent->claim, parent->spawns);
    dlrand_key key;
    DLRAND_TRY(take_child(turn->rng, &root, &parent->spawns, &key, error));
    DLRAND_TRY(dlrand_set_rng_key(children[i], child, &key, error));
  }
  return DLRAND_OK;
}

static dlrand_status make_children(dlrand_rng *rng, size_t count, dlrand_rng **children,
                                   dlrand_error *error) {
  for (size_t i = 0; i < count; i++)
    DLRAND_TRY(dlrand_rng_create(rng->context, rng->zero_key.generator, NULL, &children[i], error));
  const rng_turn turn = dlrand_begin_turn(rng);
  return dlrand_end_turn(&turn, start_children(&turn, count, children, error));
}

dlrand_status dlrand_rng_spawn(dlrand_rng *rng, size_t count, dlrand_rng **children,
                               dlrand_error *error) {
  DLRAND_TRY(dlrand_require_keyed(rng, "spawn", error));
  if (!count) return DLRAND_OK;
  if (!children) return DLRAND_INVALID(error, "children is NULL; it is where the result goes");
  if (count > UINT32_MAX)
    return DLRAND_INVALID(error, "count is %zu; one call spawns at most 2^32 - 1", count);
  const size_t bytes = count * sizeof(dlrand_rng *);
  void *memory = NULL;
  DLRAND_TRY(dlrand_host_allocate(&rng->context->host, bytes, &memory, error));
  dlrand_rng **made = memory;
  const dlrand_status status = make_children(rng, count, made, error);
  if (status == DLRAND_OK) memcpy(children, made, bytes);
  for (size_t i = 0; status != DLRAND_OK && i < count; i++) dlrand_rng_free(made[i]);
  dlrand_host_release(&rng->context->host, made);
  return status;
}
