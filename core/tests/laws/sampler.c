#include "sampler.h"

#include <dlrand/ops.h>

static dlrand_param integer(double x) {
  return x < 0 ? dlrand_int((int64_t)x) : dlrand_uint((uint64_t)x);
}

static dlrand_param input(dlrand_type type, double x, sampler_params *params) {
  uint16_t narrow = 0;
  float single = 0;
  const size_t bytes = dlrand_dtype(type).bits / 8U;
  void *element = bytes == 2 ? (void *)&narrow : bytes == 4 ? (void *)&single : (void *)&x;
  store_values(type, &x, 1, element);
  memcpy(&params->x_storage, element, bytes);
  params->x = dlrand_host_tensor(&params->x_storage, type, 0, NULL);
  return dlrand_tensor(&params->x);
}

void make_params(sampler s, sampler_params *params) {
  dlrand_param *list = params->list;
  for (size_t i = 0; i < COUNT(s.params); i++) list[i] = dlrand_real(s.params[i]);
  switch (s.op) {
    case DLRAND_OP_RANDINT:
      list[0] = integer(s.params[0]);
      list[1] = integer(s.params[1]);
      break;
    case DLRAND_OP_CHOICE:
      list[0] = integer(s.params[0]);
      list[1] = dlrand_none();
      list[2] = integer(s.params[2]);
      break;
    case DLRAND_OP_BINOMIAL:
    case DLRAND_OP_PERMUTATION: list[0] = integer(s.params[0]); break;
    case DLRAND_OP_DROPOUT:
    case DLRAND_OP_ADD_NOISE: list[0] = input(s.type, s.params[0], params); break;
    case DLRAND_OP_STOCHASTIC_ROUND: list[0] = input(DLRAND_FLOAT32, s.params[0], params); break;
    default: break;
  }
}

void draw_chunk(sampler s, dlrand_key key, double *values) {
  static uint64_t data[CHUNK];
  sampler_params params;
  make_params(s, &params);
  if (try_draw(s.op, key, TENSOR(data, s.type, CHUNK), params.list, NULL) != DLRAND_OK)
    fail_msg("%s: %s", sampler_text(s).text, error.message);
  load_values(s.type, data, CHUNK, values);
}

dlrand_text sampler_text(sampler s) {
  const dlrand_op_info *info = dlrand_describe_op(s.op);
  dlrand_text result = {"an unknown op"};
  if (!info) return result;
  size_t used = (size_t)snprintf(result.text, sizeof result.text, "%s(", info->name);
  for (uint32_t i = 0; i < info->param_count; i++)
    used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%.10g",
                             i ? ", " : "", s.params[i]);
  snprintf(result.text + used, sizeof result.text - used, ") %s", dlrand_type_name(s.type));
  return result;
}
