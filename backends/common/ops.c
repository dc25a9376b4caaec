#include "ops.h"

#include <dlrand/values.h>

dlrand_format arithmetic_format(const dlrand_request *request) {
  const DLTensor *typed = request->op == DLRAND_OP_BERNOULLI ? dlrand_param_tensor(request, 0)
                                                             : dlrand_row_param(request);
  if (dlrand_describe_op(request->op)->types == DLRAND_FLOAT_TYPES) typed = request->out;
  return typed ? dlrand_format_of(typed->dtype) : DLRAND_FORMAT_F32;
}
