#include "generators.h"

#include <dlrand/mt19937.h>
#include <dlrand/philox.h>
#include <dlrand/threefry.h>

dlrand_format arithmetic_format(const dlrand_request *request) {
  const DLTensor *typed = request->op == DLRAND_OP_BERNOULLI ? dlrand_param_tensor(request, 0)
                                                             : dlrand_row_param(request);
  if (dlrand_describe_op(request->op)->types == DLRAND_FLOAT_TYPES) typed = request->out;
  return typed ? dlrand_format_of(typed->dtype) : DLRAND_FORMAT_F32;
}

bool generator_has(generator_id id, uint32_t op, DLDataType dtype) {
  switch (id) {
    case THREEFRY: return dlrand_threefry_has(op, dtype);
    case NX: return dlrand_nx_has(op, dtype);
    case XLA: return dlrand_xla_has(op, dtype);
    case MT19937: return dlrand_mt19937_has(op, dtype);
    default: return dlrand_op_writes(op, dtype);
  }
}

dlrand_status validate_request(generator_id id, const dlrand_request *request, DLDevice device,
                               dlrand_error *error) {
  switch (id) {
    case THREEFRY: return dlrand_threefry_validate(request, device, error);
    case NX: return dlrand_nx_validate(request, device, error);
    case XLA: return dlrand_xla_validate(request, device, error);
    case MT19937: return dlrand_mt19937_validate(request, device, error);
    default: return dlrand_philox_validate(request, device, error);
  }
}
