// What a backend supplies. vtable.c makes a plugin of it.
#pragma once

#include <dlrand/capture.h>
#include <dlrand/generators.h>
#include <dlrand/memory.h>
#include <dlrand/parallel.h>

// vtable.c has these, by id. A backend lists those that it offers, and then NULL.
extern const dlrand_generator VTABLES[DLRAND_GENERATOR_COUNT];
extern const dlrand_generator *const GENERATORS[];

// All that `serve` must check, but for whether the backend supports the op and dtype.
dlrand_status validate_request(dlrand_generator_id id, const dlrand_request *request,
                               DLDevice device, dlrand_error *error);

extern const char BACKEND_NAME[];
extern const dlrand_memory *const DEVICE_MEMORY; // NULL on the host.
extern const dlrand_capture STREAM_CAPTURE;      // Only if the build defines OFFERS_CAPTURE.
extern const dlrand_parallel LENT_THREADS;       // Only if it defines OFFERS_THREADS.
extern const struct dlrand_measuring MEASURING;  // Only if it defines OFFERS_MEASURING.

// The backend defines struct dlrand_device, whose first member must be `dlrand_host host`.
extern const size_t DEVICE_BYTES;

// The ABI's slots, after the checks that hold for every backend. All but `supports` and
// close_device are called in the default float mode, which a driver's threads inherit.
dlrand_status describe_device(uint32_t index, dlrand_device_info *info, dlrand_error *error);

// The device is all zeros but for a lent host. close_device is called even if open_device fails.
dlrand_status open_device(const dlrand_open_args *args, dlrand_device *device, dlrand_error *error);
void close_device(dlrand_device *device);

// For an op and dtype that the generator has.
dlrand_support supports(const dlrand_device *device, dlrand_generator_id id, uint32_t op,
                        DLDataType dtype);

// `prepare`, or `generate` if `scratch_bytes` is NULL.
dlrand_status serve(dlrand_device *device, dlrand_generator_id id, const dlrand_request *request,
                    uint64_t *scratch_bytes, dlrand_error *error);
