// Turning a trial into a dlrand_request.
#ifndef DLRAND_CONFORMANCE_REQUEST_H
#define DLRAND_CONFORMANCE_REQUEST_H

#include "call.h"

// Fills in the call's request, tensors and parameters. Its buffers are allocated.
void describe_request(call *self);

// `first_element` counts bytes from the buffer's start, and `byte_offset` is the one wanted.
void point_at(DLTensor *tensor, const buffer *memory, uint64_t first_element, uint64_t byte_offset);

#endif
