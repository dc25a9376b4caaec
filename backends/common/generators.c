#include "generators.h"

#include <dlrand/generators.h>

dlrand_format arithmetic_format(const dlrand_request *request) {
  const DLTensor *typed = request->op == DLRAND_OP_BERNOULLI ? dlrand_param_tensor(request, 0)
                                                             : dlrand_row_param(request);
  if (dlrand_describe_op(request->op)->types == DLRAND_FLOAT_TYPES) typed = request->out;
  return typed ? dlrand_format_of(typed->dtype) : DLRAND_FORMAT_F32;
}

bool generator_has(generator_id id, uint32_t op, DLDataType dtype) {
  return dlrand_generator_has((dlrand_generator_id)id, op, dtype);
}

dlrand_status validate_request(generator_id id, const dlrand_request *request, DLDevice device,
                               dlrand_error *error) {
  return dlrand_describe_generator((dlrand_generator_id)id)->validate(request, device, error);
}
