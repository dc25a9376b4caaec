#include "request.h"

#include <string.h>

// An address can be moved to the tensor. A handle cannot, so its byte offset also skips the guard.
void point_at(DLTensor *tensor, const buffer *memory, uint64_t first_element,
              uint64_t byte_offset) {
  tensor->data = memory->memory ? memory->data : memory->host + (first_element - byte_offset);
  tensor->byte_offset = memory->memory ? first_element : byte_offset;
}

static const DLTensor *describe_tensor(call *self, int slot) {
  const ref_tensor *model = trial_tensor(self->attempt, slot);
  if (!model->memory) return NULL;
  DLTensor *tensor = &self->tensors[slot];
  *tensor = (DLTensor){.device = self->on->backend->info->device,
                       .ndim = model->rank,
                       .dtype = type_dtype(model->type),
                       .shape = memcpy(self->shapes[slot], model->shape, sizeof model->shape)};
  if (model->has_strides)
    tensor->strides = memcpy(self->strides[slot], model->strides, sizeof model->strides);
  const int owner = self->attempt->bytes[slot] ? slot : SLOT_OUT;
  point_at(tensor, &self->buffers[owner], model->byte_offset, self->attempt->byte_offsets[slot]);
  return tensor;
}

static dlrand_param describe_param(call *self, int which) {
  const DLTensor *tensor = describe_tensor(self, SLOT_PARAM + which);
  if (tensor) return dlrand_tensor(tensor);
  const param_value *param = &self->attempt->params.values[which];
  switch (param->kind) {
    case DLRAND_PARAM_INT64: return dlrand_int((int64_t)param->value.integer);
    case DLRAND_PARAM_UINT64: return dlrand_uint((uint64_t)param->value.integer);
    case DLRAND_PARAM_DOUBLE: return dlrand_real(param->value.real);
    case DLRAND_PARAM_NONE: return (dlrand_param){.kind = DLRAND_PARAM_NONE};
    default: return dlrand_string(param->value.text, (uint32_t)param->value.text_size);
  }
}

void describe_request(call *self) {
  const trial *attempt = self->attempt;
  const ref_request *model = &attempt->model;
  const suite_op *op = attempt->subject.op;
  for (int which = 0; which < op->param_count; which++)
    self->params[which] = describe_param(self, which);
  self->request = (dlrand_request){
      .size = sizeof self->request,
      .op = op->code,
      .key = generator_key(op->generator, model->stream.key),
      .out = describe_tensor(self, SLOT_OUT),
      .flags = attempt->params.flags,
      .batch_rank = model->batch_rank,
      .key_batch = describe_tensor(self, SLOT_KEYS),
      .param_count = (uint32_t)op->param_count,
      .params = op->param_count ? self->params : NULL,
      .index_origin = model->index_origin,
      .index_strides = model->has_index_strides ? model->index_strides : NULL,
      .run_length = model->run_length,
      .counter_xor = model->stream.counter_xor,
      .state = describe_tensor(self, SLOT_STATE),
  };
}
