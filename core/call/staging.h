// A call's temporary tensors, and moving elements between its device and the host. On a device
// these wait for the call's stream.
#pragma once

#include "call.h"
#include "lines.h"

// It owns `memory`, which starts as NULL.
typedef struct temporary {
  tensor_view view;
  void *memory;
} temporary;

static inline bool dlrand_runs_on_host(const draw_call *call) {
  return call->backend->info->device.device_type == kDLCPU;
}

// A dense tensor with the shape and dtype of `like`, which is not empty: on the call's device, or
// on the host.
dlrand_status dlrand_make_temporary(const draw_call *call, const DLTensor *like, bool on_device,
                                    temporary *made, dlrand_error *error);

// No work that uses it may be pending.
void dlrand_free_temporary(const draw_call *call, temporary *made);

// Makes `copy->view` a host tensor with the elements of `tensor`: that very one, or a copy.
dlrand_status dlrand_read_on_host(const draw_call *call, const DLTensor *tensor, temporary *copy,
                                  dlrand_error *error);

// Copies a host tensor to one of the same shape and dtype, wherever that is.
dlrand_status dlrand_write_from_host(const draw_call *call, const DLTensor *to,
                                     const DLTensor *from, dlrand_error *error);

// Returns `status`, or else a fault of the pending work. Even a failure may have left some.
dlrand_status dlrand_finish_work(const draw_call *call, dlrand_status status, dlrand_error *error);
