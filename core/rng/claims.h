// Which process may go on with a stream that several hold. A fork copies an Rng, and so does
// sharing one; the first copy to draw takes the stream, by a ticket in memory that all can see.
#pragma once

#include "loader/context.h"

// An era is a process between two of its forks. No copy can appear within one.
typedef struct stream_claim {
  claim_board *board;
  uint64_t stream, next_ticket; // They make its ticket, and are equal in every copy.
  uint64_t seeded_era;
  uint64_t held_era; // In which this is the only copy that may draw.
  bool lost;
} stream_claim;

// For a stream that has just been seeded or restored, and so has no copy.
dlrand_status dlrand_start_claim(dlrand_context *context, uint32_t process, stream_claim *claim,
                                 dlrand_error *error);

// Copies of a parent that each spawn child `number` hold copies of one child.
stream_claim dlrand_child_claim(const stream_claim *parent, uint64_t number);

// Whether this copy may draw. The change to `claim` must be kept, even if the draw then fails.
bool dlrand_take_claim(stream_claim *claim, uint32_t process);

// For a draw that every copy may make.
void dlrand_pass_claim(stream_claim *claim, uint32_t process);

// A claim as another process of this machine can read it.
typedef struct shared_claim {
  uint64_t board, stream, next_ticket, lost;
  uint32_t process;
  int32_t file;
} shared_claim;

// Makes `claim` one copy among others.
dlrand_status dlrand_share_claim(dlrand_context *context, uint32_t process, stream_claim *claim,
                                 shared_claim *shared, dlrand_error *error);

// `claim` has been started. It stays apart from other copies if the sender has ended.
dlrand_status dlrand_join_claim(dlrand_context *context, const shared_claim *shared,
                                stream_claim *claim, dlrand_error *error);

void dlrand_free_claim_boards(dlrand_context *context);
