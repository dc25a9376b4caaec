// The inside of an Rng.
#ifndef DLRAND_CORE_RNG_H
#define DLRAND_CORE_RNG_H

#include "call/call.h"
#include "claims.h"
#include "system/system.h"

// All that a call may change.
typedef struct rng_position {
  dlrand_key key;
  dlrand_key draw_root; // Derived from the key, if the generator has no state.
  uint64_t seed, draws, spawns;
  uint32_t process;   // The one that it was seeded in; 0 until then.
  bool seeded;        // By the user, and not from entropy.
  stream_claim claim; // Only if it is.
  uint8_t *state;     // The generator's own.
} rng_position;

// The stream that serves one device in place of an Rng's own.
typedef struct device_rng {
  DLDevice device;
  dlrand_rng *rng;
  atomic_bool serves; // Callers may hold the Rng, so it is set aside and never freed early.
  struct device_rng *next;
} device_rng;

// A call changes a copy of the position, and one store makes that current. So neither a failure nor
// a fork in another thread can leave half a change.
struct dlrand_rng {
  dlrand_context *context;
  dlrand_key zero_key;
  int64_t state_bytes;
  bool is_default;
  _Atomic(device_rng *) devices; // Only ever pushed to.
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

// Refuses a draw whose values a copy in another process has taken.
dlrand_status dlrand_claim_draw(const rng_turn *turn, dlrand_error *error);

// Gives a new Rng to the caller if `status` is DLRAND_OK, and otherwise frees it.
dlrand_status dlrand_hand_over_rng(dlrand_rng *made, dlrand_status status, dlrand_rng **rng);

// The state of the Rng's own stream, without those of its devices.
size_t dlrand_stream_state_size(const dlrand_rng *rng);
void dlrand_write_stream_state(const dlrand_rng *rng, const rng_position *position, uint8_t *out);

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

// Frees any Rng, a default one too. NULL is ignored.
void dlrand_destroy_rng(dlrand_rng *rng);

dlrand_status dlrand_check_device(DLDevice device, dlrand_error *error);

// It orders devices, and is above 0 for a valid one.
static inline uint64_t dlrand_device_rank(DLDevice device) {
  return (uint64_t)device.device_type << 32 | (uint32_t)device.device_id;
}

// Finds or makes the device's entry. A new one does not serve yet.
dlrand_status dlrand_add_device_rng(dlrand_rng *rng, DLDevice device, device_rng **entry,
                                    dlrand_error *error);

// The device's own Rng, or else `rng`.
dlrand_rng *dlrand_serving_rng(dlrand_rng *rng, DLDevice device);

// Visits the entries that serve, by rising rank. It starts from NULL, and ends with it.
const device_rng *dlrand_next_device_rng(const dlrand_rng *rng, const device_rng *previous);

static inline size_t dlrand_count_device_rngs(const dlrand_rng *rng) {
  size_t count = 0;
  for (const device_rng *entry = NULL; (entry = dlrand_next_device_rng(rng, entry));) count++;
  return count;
}

// Sets every device's own stream aside.
void dlrand_serve_every_device(dlrand_rng *rng);

static inline DLTensor dlrand_state_tensor(const dlrand_rng *rng, uint8_t *state) {
  return dlrand_host_tensor(state, DLRAND_UINT8, 1, &rng->state_bytes);
}

#endif
