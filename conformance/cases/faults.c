#include "faults.h"

enum { ELEMENTS = FAULT_ROWS * FAULT_COLUMNS };

static DLTensor *out(call *c) {
  return &c->tensors[SLOT_OUT];
}
static DLTensor *keys(call *c) {
  return &c->tensors[SLOT_KEYS];
}

static void set_strides(call *c, int64_t row, int64_t column) {
  const int64_t words = out(c)->ndim > 2 ? out(c)->shape[2] : 1;
  out(c)->strides = c->strides[SLOT_OUT];
  out(c)->strides[0] = row * words;
  out(c)->strides[1] = column * words;
  out(c)->strides[2] = 1;
}

void move_away(DLTensor *tensor) {
  tensor->device.device_type = tensor->device.device_type == kDLVulkan ? kDLMetal : kDLVulkan;
}

void move_into_output(call *c, DLTensor *tensor) {
  tensor->data = out(c)->data;
  tensor->byte_offset = out(c)->byte_offset + 8;
}

static void null_request(call *c) {
  c->passes_null_request = true;
}

static void short_size(call *c) {
  c->request.size = DLRAND_REQUEST_MIN_SIZE - 8;
}

static void op_0(call *c) {
  c->request.op = 0;
}

static void op_past_16_bits(call *c) {
  c->request.op += 65536;
}

static void flag_31(call *c) {
  c->request.flags |= 0x80000000;
}

static void reserved_bit_31(call *c) {
  c->request.reserved = 0x80000000;
}

static void needless_flag(call *c) {
  c->request.flags |= DLRAND_INCLUSIVE_HIGH;
}

static void other_generator(call *c) {
  c->request.key.generator[0] = 'z';
}

static void key_word_count(call *c) {
  c->request.key.word_count++;
}

static void key_word_bits(call *c) {
  c->request.key.word_bits = c->request.key.word_bits == 64 ? 32 : 64;
}

static void null_output(call *c) {
  c->request.out = NULL;
}

static void null_data(call *c) {
  out(c)->data = NULL;
  out(c)->byte_offset = 0;
}

static void null_shape(call *c) {
  out(c)->shape = NULL;
}

static void negative_rank(call *c) {
  out(c)->ndim = -1;
}

static void rank_33(call *c) {
  const int64_t last = out(c)->shape[out(c)->ndim - 1];
  for (int axis = 0; axis < DLRAND_MAX_RANK; axis++) out(c)->shape[axis] = 1;
  out(c)->shape[DLRAND_MAX_RANK] = last;
  out(c)->ndim = DLRAND_MAX_RANK + 1;
}

static void negative_extents(call *c) {
  out(c)->shape[0] = -FAULT_ROWS;
  out(c)->shape[1] = -FAULT_COLUMNS;
}

static void overflowing_shape(call *c) {
  out(c)->shape[0] = out(c)->shape[1] = (int64_t)1 << 32;
}

static void overflowing_strides(call *c) {
  set_strides(c, (int64_t)1 << 60, 1);
}

static void stride_0(call *c) {
  set_strides(c, 0, 1);
}

static void overlapping_rows(call *c) {
  set_strides(c, FAULT_COLUMNS - 1, 1);
}

static void crossing_strides(call *c) {
  set_strides(c, 2, 3);
}

static void wrong_dtype(call *c) {
  const bool writes_float32 = type_in(REF_FLOAT32, c->attempt->subject.op->types);
  out(c)->dtype = type_dtype(writes_float32 ? REF_UINT32 : REF_FLOAT32);
}

static void dtype_of_no_bits(call *c) {
  out(c)->dtype.bits = 0;
}

static void output_elsewhere(call *c) {
  move_away(out(c));
}

static void shorter_event(call *c) {
  out(c)->shape[2]--;
}

static void no_event_axis(call *c) {
  out(c)->ndim = 0;
}

static void negative_batch_rank(call *c) {
  c->request.batch_rank = -1;
}

static void batch_rank_too_large(call *c) {
  c->request.batch_rank = 3;
}

static void origin_past_the_end(call *c) {
  c->request.index_origin = UINT64_MAX;
}

static void index_past_the_end(call *c) {
  c->request.index_origin = (uint64_t)INT64_MAX + 2 - ELEMENTS;
}

static void negative_index(call *c) {
  static const int64_t strides[] = {-FAULT_COLUMNS, -1};
  c->request.index_strides = strides;
  c->request.index_origin = ELEMENTS - 2;
}

static void wrapping_index(call *c) {
  static const int64_t strides[] = {0x5555555555555556, 1}; // Three of these make 2^64 + 2.
  c->request.index_strides = strides;
}

static void short_run_length(call *c) {
  c->request.run_length = (c->attempt->model.shuffles ? FAULT_COLUMNS : ELEMENTS) - 1;
}

static void needless_key_batch(call *c) {
  c->request.key_batch = out(c);
  c->request.batch_rank = 2;
}

static void key_batch_extent(call *c) {
  keys(c)->shape[0]--;
}

static void key_batch_rank(call *c) {
  c->request.batch_rank = 2;
}

static void key_batch_words(call *c) {
  keys(c)->shape[1]--;
}

static void key_batch_dtype(call *c) {
  keys(c)->dtype.code = kDLFloat;
}

static void key_batch_elsewhere(call *c) {
  move_away(keys(c));
}

static void key_batch_null_data(call *c) {
  keys(c)->data = NULL;
  keys(c)->byte_offset = 0;
}

static void key_batch_overlaps(call *c) {
  move_into_output(c, keys(c));
}

static void extra_param(call *c) {
  c->params[c->request.param_count++] = dlrand_int(1);
  c->request.params = c->params;
}

static void missing_param(call *c) {
  c->request.param_count--;
}

static void null_params(call *c) {
  c->request.params = NULL;
}

const fault faults[] = {
    {"null-request", null_request, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"short-size", short_size, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"op-0", op_0, NEEDS_NOTHING, DLRAND_UNSUPPORTED},
    {"op-past-16-bits", op_past_16_bits, NEEDS_NOTHING, DLRAND_UNSUPPORTED},
    {"flag-31", flag_31, NEEDS_NOTHING, DLRAND_UNSUPPORTED},
    {"reserved-bit-31", reserved_bit_31, NEEDS_NOTHING, DLRAND_UNSUPPORTED},
    {"needless-flag", needless_flag, NEEDS_NO_FLAGS, DLRAND_INVALID_ARGUMENT},
    {"other-generator", other_generator, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"key-word-count", key_word_count, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"key-word-bits", key_word_bits, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"null-output", null_output, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"null-data", null_data, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"null-shape", null_shape, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"negative-rank", negative_rank, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"rank-33", rank_33, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"negative-extents", negative_extents, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"overflowing-shape", overflowing_shape, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"overflowing-strides", overflowing_strides, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"stride-0", stride_0, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"overlapping-rows", overlapping_rows, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"crossing-strides", crossing_strides, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"foreign-dtype", wrong_dtype, NEEDS_A_WRONG_TYPE, DLRAND_INVALID_ARGUMENT},
    {"dtype-of-no-bits", dtype_of_no_bits, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"output-elsewhere", output_elsewhere, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"output-key-words", shorter_event, NEEDS_KEY_OUTPUT, DLRAND_INVALID_ARGUMENT},
    {"output-components", shorter_event, NEEDS_COMPONENTS, DLRAND_INVALID_ARGUMENT},
    {"no-event-axis", no_event_axis, NEEDS_COMPONENTS, DLRAND_INVALID_ARGUMENT},
    {"negative-batch-rank", negative_batch_rank, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"batch-rank-too-large", batch_rank_too_large, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"origin-past-the-end", origin_past_the_end, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"index-past-the-end", index_past_the_end, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"negative-index", negative_index, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"wrapping-index", wrapping_index, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"short-run-length", short_run_length, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"needless-key-batch", needless_key_batch, NEEDS_KEYLESS_OP, DLRAND_INVALID_ARGUMENT},
    {"key-batch-extent", key_batch_extent, NEEDS_KEY_BATCH, DLRAND_INVALID_ARGUMENT},
    {"key-batch-rank", key_batch_rank, NEEDS_KEY_BATCH, DLRAND_INVALID_ARGUMENT},
    {"key-batch-words", key_batch_words, NEEDS_KEY_BATCH, DLRAND_INVALID_ARGUMENT},
    {"key-batch-dtype", key_batch_dtype, NEEDS_KEY_BATCH, DLRAND_INVALID_ARGUMENT},
    {"key-batch-elsewhere", key_batch_elsewhere, NEEDS_KEY_BATCH, DLRAND_INVALID_ARGUMENT},
    {"key-batch-null-data", key_batch_null_data, NEEDS_KEY_BATCH, DLRAND_INVALID_ARGUMENT},
    {"key-batch-overlaps", key_batch_overlaps, NEEDS_KEY_BATCH, DLRAND_INVALID_ARGUMENT},
    {"extra-param", extra_param, NEEDS_NOTHING, DLRAND_INVALID_ARGUMENT},
    {"missing-param", missing_param, NEEDS_PARAMS, DLRAND_INVALID_ARGUMENT},
    {"null-params", null_params, NEEDS_PARAMS, DLRAND_INVALID_ARGUMENT},
};

const size_t fault_count = LENGTH(faults);
