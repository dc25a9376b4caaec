// The inside of an Rng.
#ifndef DLRAND_CORE_RNG_H
#define DLRAND_CORE_RNG_H

#include "call.h"
#include "system.h"

// All that a call may change.
typedef struct rng_position {
  dlrand_key key;
  dlrand_key draw_root; // Derived from the key, if the generator has no state.
  uint64_t seed, draws, spawns;
  uint32_t process; // The one that it was seeded in; 0 until then.
  bool seeded;      // By the user, and not from entropy.
  uint8_t *state;   // The generator's own.
} rng_position;

// A call changes a copy of the position, and one store makes that current. So neither a failure nor
// a fork in another thread can leave half a change.
struct dlrand_rng {
  dlrand_context *context;
  dlrand_key zero_key;
  int64_t state_bytes;
  bool is_default;
  process_lock lock;
  _Atomic int current;
  rng_position positions[2];
  uint8_t states[];
};

// One call's turn at an Rng.
typedef struct rng_turn {
  dlrand_rng *rng;
  rng_position *position; // The copy.
  uint32_t process;
} rng_turn;

// Locks the Rng. dlrand_end_turn must follow: it keeps the changes if `status` is DLRAND_OK, and
// passes it on.
rng_turn dlrand_begin_turn(dlrand_rng *rng);
dlrand_status dlrand_end_turn(const rng_turn *turn, dlrand_status status);

// Comes before any read of the position: an unseeded Rng takes entropy once in each process.
dlrand_status dlrand_ensure_seed(const rng_turn *turn, dlrand_error *error);

// Sets the position's key, and what follows from it.
dlrand_status dlrand_set_rng_key(const dlrand_rng *rng, rng_position *position,
                                 const dlrand_key *key, dlrand_error *error);

// The key of the position's next draw, which this counts.
dlrand_status dlrand_take_draw_key(const rng_turn *turn, dlrand_key *key, dlrand_error *error);

// Refuses an Rng whose generator has a state, for `what`.
dlrand_status dlrand_require_keyed(const dlrand_rng *rng, const char *what, dlrand_error *error);

// These three take a call with options.rng.
dlrand_status dlrand_check_rng_call(const dlrand_context *context, uint32_t op,
                                    const dlrand_key *key, const dlrand_options *options,
                                    dlrand_error *error);
dlrand_status dlrand_prepare_from_rng(const draw_call *call, dlrand_error *error);
dlrand_status dlrand_generate_from_rng(const draw_call *call, dlrand_error *error);

// The device's own default Rng, or NULL.
dlrand_rng *dlrand_device_rng(dlrand_context *context, DLDevice device);
void dlrand_free_default_rngs(dlrand_context *context);

static inline DLTensor dlrand_state_tensor(const dlrand_rng *rng, uint8_t *state) {
  return dlrand_host_tensor(state, DLRAND_UINT8, 1, &rng->state_bytes);
}

#endif
