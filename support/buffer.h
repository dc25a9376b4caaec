// Memory on a backend's device with a copy on the host, so that one piece of code serves both
// kinds of backend. On the CPU the two are the same memory.
#pragma once

#include <dlrand.h>
#include <dlrand/memory.h>

typedef struct buffer {
  const dlrand_backend *backend;
  const dlrand_memory *memory; // NULL on the CPU.
  size_t bytes;
  unsigned char *host; // Aligned to 64 bytes.
  void *data;          // For DLTensor.data.
} buffer;

// The contents start undefined. A failure leaves nothing to free.
dlrand_status buffer_allocate(const dlrand_backend *backend, size_t bytes, buffer *result,
                              dlrand_error *error);

// A zeroed buffer is ignored.
void buffer_free(buffer *memory);

// Copy the first `bytes`, after earlier work on the default stream.
dlrand_status buffer_upload(const buffer *memory, size_t bytes, dlrand_error *error);
dlrand_status buffer_download(const buffer *memory, size_t bytes, dlrand_error *error);

// Waits for earlier work on the default stream.
dlrand_status buffer_wait(const buffer *memory, dlrand_error *error);

// A dense row-major tensor at the buffer's start.
DLTensor buffer_tensor(const buffer *memory, dlrand_type type, int rank, const int64_t *shape);
