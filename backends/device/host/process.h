// Drivers do not survive a fork: a child that calls one that its parent started hangs or fails.
#pragma once

#include <dlrand/error.h>

#include <stdatomic.h>
#include <unistd.h>

// The process that first used the driver, or 0. A driver is one per process, and so is this.
typedef _Atomic pid_t driver_owner;

// Call it before any use of the driver.
static inline dlrand_status claim_driver(driver_owner *owner, const char *name,
                                         dlrand_error *error) {
  const pid_t self = getpid();
  pid_t known = *owner;
  if (known == self || (!known && atomic_compare_exchange_strong(owner, &known, self)) ||
      known == self)
    return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_NO_DEVICE,
                     "%s was started in process %d, and cannot be used in its forked child %d; "
                     "fork before the first use, or start the child with exec",
                     name, known, self);
}
