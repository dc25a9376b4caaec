// Other implementations of Philox-4x32-10. Each is built in only if its library was found.
#ifndef DLRAND_BENCH_PEERS_H
#define DLRAND_BENCH_PEERS_H

#include "race.h"
#include "workloads.h"

enum { MOST_METHODS = 3 };

typedef struct peer {
  const char *name;
  // Rewinds to the start of BENCH_SEED's stream, and describes the library. `device` is dlrand's,
  // whose instruction set the peer is held to.
  dlrand_text (*start)(const char *device);
  // Writes up to MOST_METHODS ways to do the task, and returns how many. The best one counts.
  size_t (*enter)(const task *job, contender *field);
} peer;

// Where a peer writes, whatever device dlrand is on.
static inline void *host_output(const task *job) {
  return job->memory->host;
}

extern const peer MKL_PEER, RANDOM123_PEER;

#endif
