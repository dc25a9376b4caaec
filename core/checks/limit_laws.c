#include "limit_laws.h"

#include <dlrand/values.h>

double dlrand_nearest_in_range(uint32_t op, uint32_t param, double value) {
  const bool vanishes =
      op == DLRAND_OP_BETA ||
      (!param && (op == DLRAND_OP_GAMMA || op == DLRAND_OP_CHISQUARE || op == DLRAND_OP_DIRICHLET));
  if (vanishes && value >= 0 && value < DLRAND_LEAST_SHAPE) return DLRAND_LEAST_SHAPE;
  return op == DLRAND_OP_STUDENT_T && value > DLRAND_MOST_SHAPE ? DLRAND_MOST_SHAPE : value;
}

bool dlrand_has_limit_laws(uint32_t op) {
  return dlrand_nearest_in_range(op, 0, 0) > 0 ||
         dlrand_nearest_in_range(op, 0, HUGE_VAL) < HUGE_VAL;
}

static bool is_number(const dlrand_param *param) {
  return param->kind >= DLRAND_PARAM_INT64 && param->kind <= DLRAND_PARAM_DOUBLE && !param->length;
}

void dlrand_move_scalars_into_range(uint32_t op, dlrand_param *params) {
  for (uint32_t i = 0; i < dlrand_describe_op(op)->param_count; i++) {
    if (!is_number(&params[i]) || (op == DLRAND_OP_BETA && is_number(&params[!i]) &&
                                   !(dlrand_scalar_real(&params[!i]) >= DLRAND_LEAST_RIVAL)))
      continue;
    const double value = dlrand_scalar_real(&params[i]);
    const double nearest = dlrand_nearest_in_range(op, i, value);
    if (nearest < value || nearest > value) params[i] = dlrand_real(nearest);
  }
}

dlrand_status dlrand_move_tensor_into_range(const draw_call *call, uint32_t param,
                                            const DLTensor *tensor, temporary *original,
                                            temporary *moved, dlrand_error *error) {
  DLTensor like = *tensor;
  like.dtype = dlrand_dtype(DLRAND_FLOAT64);
  temporary nearest = {.memory = NULL};
  DLRAND_TRY(dlrand_make_temporary(call, &like, false, original, error));
  DLRAND_TRY(dlrand_make_temporary(call, &like, true, moved, error));
  if (!dlrand_runs_on_host(call))
    DLRAND_TRY(dlrand_make_temporary(call, &like, false, &nearest, error));
  double *given = original->memory, *inside = nearest.memory ? nearest.memory : moved->memory;
  line_walk walk;
  dlrand_start_lines(&walk, tensor->shape, tensor->ndim, (const DLTensor *[WALKED]){tensor});
  do {
    for (int64_t i = 0; i < walk.length; i++, given++) {
      *given = dlrand_load_real(walk.first[0] + i * walk.step[0], tensor->dtype);
      *inside++ = dlrand_nearest_in_range(call->request.op, param, *given);
    }
  } while (dlrand_next_line(&walk));
  if (!nearest.memory) return DLRAND_OK;
  const dlrand_status status =
      dlrand_write_from_host(call, &moved->view.tensor, &nearest.view.tensor, error);
  dlrand_free_temporary(call, &nearest);
  return status;
}

static void write_where_zero(const DLTensor *out, const DLTensor *shapes, uint64_t bits) {
  line_walk walk;
  dlrand_start_lines(&walk, out->shape, out->ndim, (const DLTensor *[WALKED]){out, shapes});
  do {
    for (int64_t i = 0; i < walk.length; i++)
      if (dlrand_load_real(walk.first[1] + i * walk.step[1], shapes->dtype) == 0)
        memcpy(walk.first[0] + i * walk.step[0], &bits, (size_t)dlrand_element_bytes(out));
  } while (dlrand_next_line(&walk));
}

dlrand_status dlrand_write_limits(const draw_call *call, const DLTensor *const shapes[2],
                                  dlrand_error *error) {
  const DLTensor *out = call->request.out;
  temporary values = {.memory = NULL};
  dlrand_status status = dlrand_read_on_host(call, out, &values, error);
  for (int i = 0; status == DLRAND_OK && i < 2; i++) // The second is beta's b.
    if (shapes[i])
      write_where_zero(&values.view.tensor, shapes[i],
                       i ? dlrand_bits_of_one(dlrand_type_of(out->dtype)) : 0);
  if (status == DLRAND_OK && values.memory)
    status = dlrand_write_from_host(call, out, &values.view.tensor, error);
  dlrand_free_temporary(call, &values);
  return status;
}
