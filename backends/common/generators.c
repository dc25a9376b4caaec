#include "generators.h"

#include <dlrand/philox.h>
#include <dlrand/threefry.h>

bool generator_has(generator_id id, uint32_t op, DLDataType dtype) {
  switch (id) {
    case THREEFRY: return dlrand_threefry_has(op, dtype);
    case NX: return dlrand_nx_has(op, dtype);
    case XLA: return dlrand_xla_has(op, dtype);
    default: return dlrand_op_writes(op, dtype);
  }
}

dlrand_status validate_request(generator_id id, const dlrand_request *request, DLDevice device,
                               dlrand_error *error) {
  switch (id) {
    case THREEFRY: return dlrand_threefry_validate(request, device, error);
    case NX: return dlrand_nx_validate(request, device, error);
    case XLA: return dlrand_xla_validate(request, device, error);
    default: return dlrand_philox_validate(request, device, error);
  }
}
