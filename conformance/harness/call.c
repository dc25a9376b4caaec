#include "call.h"

#include "explain.h"

#include <stdlib.h>
#include <string.h>

enum { SCRATCH_GUARD = 512 };

// Beyond this a scratch size is a mistake, since no case's output comes near it.
static const uint64_t scratch_limit = (uint64_t)1 << 40;

static bool check_ok(const char *name, dlrand_status status, const dlrand_error *error,
                     failure *why) {
  return status == DLRAND_OK || failed(why, "%s failed with status %d: %.*s", name, status,
                                       (int)sizeof error->message, error->message);
}

// An address can be moved to the tensor. A handle cannot, so its byte offset also skips the guard.
static void point_at(DLTensor *tensor, const buffer *memory, uint64_t first_element,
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
  const scalar *param = &self->attempt->params.values[which];
  switch (param->kind) {
    case DLRAND_PARAM_INT64: return dlrand_int((int64_t)param->value.integer);
    case DLRAND_PARAM_UINT64: return dlrand_uint((uint64_t)param->value.integer);
    case DLRAND_PARAM_DOUBLE: return dlrand_real(param->value.real);
    default: return dlrand_string(param->value.text, (uint32_t)param->value.text_size);
  }
}

static void describe_request(call *self) {
  const trial *attempt = self->attempt;
  const ref_request *model = &attempt->model;
  const suite_op *op = attempt->subject.op;
  for (int which = 0; which < op->param_count; which++)
    self->params[which] = describe_param(self, which);
  self->request = (dlrand_request){
      .size = sizeof self->request,
      .op = op->code,
      .key = {SUITE_GENERATOR, 64, 2, {.u64 = {model->stream.key.seed, model->stream.key.offset}}},
      .out = describe_tensor(self, SLOT_OUT),
      .flags = attempt->params.flags,
      .batch_rank = model->batch_rank,
      .key_batch = describe_tensor(self, SLOT_KEYS),
      .param_count = (uint32_t)op->param_count,
      .params = op->param_count ? self->params : NULL,
      .index_origin = model->index_origin,
      .index_strides = model->has_index_strides ? model->index_strides : NULL,
      .run_length = attempt->run_length,
      .counter_xor = model->stream.counter_xor,
  };
}

bool call_begin(call *self, const session *on, const trial *attempt, failure *why) {
  memset(self, 0, sizeof *self);
  self->on = on;
  self->attempt = attempt;
  dlrand_error error = DLRAND_ERROR_INIT;
  for (int slot = 0; slot < SLOT_COUNT; slot++) {
    if (!attempt->bytes[slot]) continue;
    const dlrand_status status =
        buffer_allocate(on->backend, attempt->bytes[slot], &self->buffers[slot], &error);
    if (!check_ok("allocating", status, &error, why)) return false;
  }
  describe_request(self);
  return true;
}

void call_end(call *self) {
  for (int slot = 0; slot < SLOT_COUNT; slot++) buffer_free(&self->buffers[slot]);
  free(self->expected);
}

static bool upload(const buffer *memory, failure *why) {
  dlrand_error error = DLRAND_ERROR_INIT;
  return check_ok("copying to the device", buffer_upload(memory, memory->bytes, &error), &error,
                  why);
}

static bool download(const buffer *memory, failure *why) {
  dlrand_error error = DLRAND_ERROR_INIT;
  // Otherwise a copy that did nothing would look like memory that was left alone.
  if (memory->memory) memset(memory->host, 0, memory->bytes);
  return check_ok("waiting", buffer_wait(memory, &error), &error, why) &&
         check_ok("copying to the host", buffer_download(memory, memory->bytes, &error), &error,
                  why);
}

static bool reset_memory(const call *self, failure *why) {
  for (int slot = 0; slot < SLOT_COUNT; slot++) {
    const buffer *memory = &self->buffers[slot];
    if (!memory->bytes) continue;
    memcpy(memory->host, trial_tensor(self->attempt, slot)->memory, memory->bytes);
    if (!upload(memory, why)) return false;
  }
  return true;
}

// Checks the slots from `first` on against their starting contents.
static bool check_untouched(const call *self, int first, failure *why) {
  static const char *const complaints[] = {"a refused request changed the output",
                                           "changed the key batch", "changed a parameter"};
  for (int slot = first; slot < SLOT_COUNT; slot++) {
    const buffer *memory = &self->buffers[slot];
    if (!memory->bytes) continue;
    if (!download(memory, why)) return false;
    const ref_tensor *model = trial_tensor(self->attempt, slot);
    if (memcmp(memory->host, model->memory, memory->bytes) != 0)
      return explain_stray_write(complaints[slot < SLOT_PARAM ? slot : SLOT_PARAM], model->memory,
                                 memory->host, model->byte_offset, why);
  }
  return true;
}

bool check_refused(const char *name, dlrand_status status, dlrand_status expected,
                   const dlrand_error *error, failure *why) {
  if (status != expected)
    return failed(why, "%s gave status %d; it must refuse with status %d", name, status, expected);
  if (!error) return true;
  if (error->status != status)
    return failed(why, "%s gave status %d, but %d in the error", name, status, error->status);
  if (!error->message[0] || !memchr(error->message, 0, sizeof error->message))
    return failed(why, "%s refused with an empty or unterminated message", name);
  return true;
}

// Calls prepare if there is `scratch_bytes` to fill, and otherwise generate.
static bool invoke(const call *self, uint64_t *scratch_bytes, bool with_error,
                   dlrand_status expected, failure *why) {
  const char *name = scratch_bytes ? "prepare" : "generate";
  const dlrand_generator *generator = self->on->generator;
  dlrand_device *device = self->on->backend->device;
  const dlrand_request *request = self->passes_null_request ? NULL : &self->request;
  const dlrand_error blank = DLRAND_ERROR_INIT;
  dlrand_error error = blank, *given = with_error ? &error : NULL;

  mode_enter(self->attempt->mode);
  const dlrand_status status = scratch_bytes
                                   ? generator->prepare(device, request, scratch_bytes, given)
                                   : generator->generate(device, request, given);
  if (!mode_leave(self->attempt->mode))
    return failed(why, "%s changed the caller's float mode", name);

  if (expected != DLRAND_OK) return check_refused(name, status, expected, given, why);
  if (!check_ok(name, status, &error, why)) return false;
  return memcmp(&error, &blank, sizeof error) == 0 ||
         failed(why, "%s succeeded, but wrote to the error", name);
}

static bool check_scratch_guards(const buffer *scratch, failure *why) {
  unsigned char guard[SCRATCH_GUARD];
  memset(guard, GUARD_BYTE, sizeof guard);
  if (!download(scratch, why)) return false;
  return (memcmp(scratch->host, guard, sizeof guard) == 0 &&
          memcmp(scratch->host + scratch->bytes - sizeof guard, guard, sizeof guard) == 0) ||
         failed(why, "wrote outside the scratch that it asked for");
}

static bool generate_with_scratch(call *self, uint64_t bytes, failure *why) {
  buffer scratch = {0};
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_status status =
      buffer_allocate(self->on->backend, SCRATCH_GUARD + bytes + SCRATCH_GUARD, &scratch, &error);
  if (!check_ok("allocating scratch", status, &error, why)) return false;
  memset(scratch.host, GUARD_BYTE, scratch.bytes);
  const int64_t length = (int64_t)bytes;
  DLTensor tensor = buffer_tensor(&scratch, DLRAND_UINT8, 1, &length);
  point_at(&tensor, &scratch, SCRATCH_GUARD, 0);
  self->request.scratch = &tensor;
  const bool passed = upload(&scratch, why) && invoke(self, NULL, true, DLRAND_OK, why) &&
                      check_scratch_guards(&scratch, why);
  self->request.scratch = NULL;
  buffer_free(&scratch);
  return passed;
}

static bool prepare_and_generate(call *self, failure *why) {
  uint64_t scratch_bytes = UINT64_MAX;
  if (!invoke(self, &scratch_bytes, true, DLRAND_OK, why)) return false;
  if (scratch_bytes > scratch_limit) return failed(why, "prepare gave no usable scratch size");
  return scratch_bytes ? generate_with_scratch(self, scratch_bytes, why)
                       : invoke(self, NULL, true, DLRAND_OK, why);
}

static bool check_output(call *self, failure *why) {
  const buffer *out = &self->buffers[SLOT_OUT];
  if (!download(out, why)) return false;
  // The copy catches a plugin that returns while its threads are still writing.
  unsigned char *actual = memcpy(must_reallocate(NULL, out->bytes), out->host, out->bytes);
  if (!self->expected) self->expected = trial_expected(self->attempt);
  const bool passed = memcmp(actual, self->expected, out->bytes) == 0 ||
                      explain_output(self->attempt, self->expected, actual, why);
  free(actual);
  return passed;
}

bool call_expect_fill(call *self, failure *why) {
  const bool passed = reset_memory(self, why) && prepare_and_generate(self, why) &&
                      check_output(self, why) && check_untouched(self, SLOT_KEYS, why);
  return passed || explain_request(self->attempt, why);
}

bool call_expect_refusal(call *self, dlrand_status status, failure *why) {
  uint64_t scratch_bytes = 0;
  const bool passed =
      reset_memory(self, why) && invoke(self, &scratch_bytes, true, status, why) &&
      invoke(self, NULL, true, status, why) && invoke(self, &scratch_bytes, false, status, why) &&
      invoke(self, NULL, false, status, why) && check_untouched(self, SLOT_OUT, why);
  return passed || explain_request(self->attempt, why);
}

bool check_altered(const session *on, trial *attempt, alteration *alter, dlrand_status status,
                   failure *why) {
  call made;
  bool passed = call_begin(&made, on, attempt, why);
  if (passed && alter) alter(&made);
  if (passed)
    passed = status == DLRAND_OK ? call_expect_fill(&made, why)
                                 : call_expect_refusal(&made, status, why);
  call_end(&made);
  trial_free(attempt);
  return passed;
}

bool check_fill(const session *on, trial *attempt, failure *why) {
  return check_altered(on, attempt, NULL, DLRAND_OK, why);
}
