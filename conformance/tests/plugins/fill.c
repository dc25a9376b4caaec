#include "fill.h"

#include "variant.h"

#include <dlrand/kernel/log.h>
#include <dlrand/walk.h>

#include <sched.h>
#include <stdatomic.h>

static dlrand_block nine_rounds(dlrand_stream stream, dlrand_block tenth) {
  // The tenth round is undone: 0x991a7cdb and 0x6d7cae67 are the multipliers' inverses mod 2^32.
  const uint32_t x0 = tenth.words[3] * 0x991a7cdbU, x2 = tenth.words[1] * 0x6d7cae67U;
  const uint32_t k0 = (uint32_t)stream.seed + 9 * DLRAND_PHILOX_W0;
  const uint32_t k1 = (uint32_t)(stream.seed >> 32) + 9 * DLRAND_PHILOX_W1;
  return (dlrand_block){
      {x0, tenth.words[0] ^ k0 ^ (uint32_t)((uint64_t)DLRAND_PHILOX_M1 * x2 >> 32), x2,
       tenth.words[2] ^ k1 ^ (uint32_t)((uint64_t)DLRAND_PHILOX_M0 * x0 >> 32)}};
}

static dlrand_block variant_block(dlrand_stream stream, uint64_t block, uint32_t attempt,
                                  uint32_t domain) {
  if (built_as(WRONG_LOST_CARRY) && (uint32_t)(stream.offset + block) < (uint32_t)block)
    block -= (uint64_t)1 << 32;
  const dlrand_block result = dlrand_stream_block(stream, block, attempt, domain);
  return built_as(WRONG_NINE_ROUNDS) ? nine_rounds(stream, result) : result;
}

static float log_with_unfused_first_step(float x) {
  const float terms[] = DLRAND_LOG_TERMS32;
  const dlrand_reduced32 parts = dlrand_reduce32(x);
  float sum = terms[0] * parts.f + terms[1];
  for (size_t i = 2; i < sizeof terms / sizeof *terms; i++) sum = fmaf(sum, parts.f, terms[i]);
  return dlrand_finish_log32(parts, parts.f * parts.f, sum).value;
}

static float variant_log(float x) {
  if (built_as(WRONG_UNFUSED_LOG)) return log_with_unfused_first_step(x);
  return built_as(WRONG_LIBM_LOG) || built_as(WRONG_BEYOND_FLUSHING) ? logf(x) : dlrand_log32(x);
}

// The samplers are compiled over the two functions above.
#define dlrand_stream_block variant_block
#define dlrand_log32 variant_log
#include <dlrand/kernel/elements.h>

static double real_param(const dlrand_request *request, const dlrand_sample *at, int which) {
  const dlrand_param *param = &request->params[which];
  const DLDataType dtype = request->out->dtype;
  if (param->kind == DLRAND_PARAM_INT64 && built_as(WRONG_ONCE_ROUNDED_INTEGER) && dtype.bits < 64)
    return (float)param->value.i64;
  // As if an integer went straight to the output's 8 bits.
  if (param->kind == DLRAND_PARAM_INT64 && built_as(WRONG_ONCE_ROUNDED_BFLOAT16) &&
      dtype.code == kDLBfloat && param->value.i64 > 0) {
    const int dropped = ilogb((double)param->value.i64) - 7;
    return ldexp(nearbyint(ldexp((double)param->value.i64, -dropped)), dropped);
  }
  const bool is_cut = param->kind == DLRAND_PARAM_TENSOR && built_as(WRONG_PARAM_BYTE_OFFSET_32);
  return dlrand_real_value(param, at->params[which] -
                                      (is_cut ? param->value.tensor->byte_offset >> 32 << 32 : 0));
}

static uint64_t uniform(const dlrand_request *request, const dlrand_sample *at) {
  const double low = real_param(request, at, 0), high = real_param(request, at, 1);
  if (request->out->dtype.bits == 64)
    return dlrand_bits64(dlrand_uniform64_at(at->stream, at->index, low, high));
  const dlrand_format format = dlrand_format_of(request->out->dtype);
  const uint32_t word = dlrand_bits32_at(at->stream, at->index);
  dlrand_uniform32 bounds = dlrand_prepare_uniform32((float)low, (float)high, format);
  if (built_as(WRONG_REACHES_HIGH) && bounds.cap < (float)high) bounds.cap = (float)high;
  if (built_as(WRONG_NO_MARKER) && low > high) bounds.cap = (float)low;
  if (built_as(WRONG_FUSED_UNIFORM))
    return dlrand_narrow(
        dlrand_min32(fmaf(dlrand_unit32(word, format), bounds.span, bounds.low), bounds.cap),
        format);
  return dlrand_narrow(dlrand_sample_uniform32(word, bounds, format), format);
}

static uint64_t normal(const dlrand_request *request, const dlrand_sample *at) {
  const double mean = real_param(request, at, 0), std = real_param(request, at, 1);
  // As a device without float64 might, though it still answers "exact".
  if (request->out->dtype.bits == 64 && built_as(WRONG_FALSELY_EXACT))
    return dlrand_bits64((double)(float)dlrand_normal64_at(at->stream, at->index, mean, std));
  if (request->out->dtype.bits == 64)
    return dlrand_bits64(dlrand_normal64_at(at->stream, at->index, mean, std));
  const dlrand_format format = dlrand_format_of(request->out->dtype);
  return dlrand_narrow(dlrand_normal32_at(at->stream, at->index, (float)mean, (float)std, format),
                       format);
}

static uint64_t bits(const dlrand_request *request, const dlrand_sample *at) {
  return request->out->dtype.bits == 64 ? dlrand_bits64_at(at->stream, at->index)
                                        : dlrand_bits32_at(at->stream, at->index);
}

static uint64_t randint(const dlrand_request *request, const dlrand_sample *at) {
  const DLDataType dtype = request->out->dtype;
  const dlrand_integer low = dlrand_integer_value(&request->params[0], at->params[0]);
  const uint64_t size =
      dlrand_range_size(low, dlrand_integer_value(&request->params[1], at->params[1]),
                        request->flags & DLRAND_INCLUSIVE_HIGH, dtype.bits, dtype.code == kDLInt);
  if (built_as(WRONG_MODULO_BIAS) && size) return low.bits + bits(request, at) % size;
  if (dtype.bits == 64) return dlrand_randint64_at(at->stream, at->index, low.bits, size);
  return dlrand_randint32_at(at->stream, at->index, (uint32_t)low.bits, (uint32_t)size);
}

static uint64_t bernoulli(const dlrand_request *request, const dlrand_sample *at) {
  double p = dlrand_real_value(&request->params[0], at->params[0]);
  if (built_as(WRONG_NO_TIE_BREAK) && p < 1) p = floor(p * 65536) / 65536;
  if (!dlrand_bernoulli_at(at->stream, at->index, dlrand_bits64(p))) return 0;
  const DLDataType dtype = request->out->dtype;
  if (!dlrand_type_in(dlrand_type_of(dtype), DLRAND_FLOAT_TYPES)) return 1;
  return dtype.bits == 64 ? dlrand_bits64(1) : dlrand_narrow(1, dlrand_format_of(dtype));
}

static dlrand_block derive_key(const dlrand_request *request, const dlrand_sample *at) {
  if (request->op == DLRAND_OP_SPLIT) return dlrand_fold_integer(at->stream, at->index);
  const dlrand_param *param = &request->params[0];
  if (request->op == DLRAND_OP_FOLD_IN_STRING)
    return dlrand_fold_digest(at->stream, dlrand_digest_string(param->value.string, param->length));
  const uint64_t data = dlrand_integer_value(param, at->params[0]).bits;
  return request->op == DLRAND_OP_KEY ? dlrand_make_block(data, 0)
                                      : dlrand_fold_integer(at->stream, data);
}

static void write_sample(const dlrand_request *request, const dlrand_sample *at) {
  const DLTensor *out = request->out;
  switch (request->op) {
    case DLRAND_OP_BITS: dlrand_store_sample(out, at->out, bits(request, at)); break;
    case DLRAND_OP_UNIFORM: dlrand_store_sample(out, at->out, uniform(request, at)); break;
    case DLRAND_OP_NORMAL: dlrand_store_sample(out, at->out, normal(request, at)); break;
    case DLRAND_OP_RANDINT: dlrand_store_sample(out, at->out, randint(request, at)); break;
    case DLRAND_OP_BERNOULLI: dlrand_store_sample(out, at->out, bernoulli(request, at)); break;
    default: dlrand_store_key(out, at->out, derive_key(request, at));
  }
}

static void walk(const dlrand_request *request) {
  static _Atomic uint64_t current_seed;
  static _Thread_local dlrand_stream last_stream;
  uint64_t count = dlrand_sample_count(request);
  // As if a large fill were shared among three threads, each taking count / 3.
  if (built_as(WRONG_LOST_REMAINDER) && count > 500000) count -= count % 3;
  if (built_as(WRONG_SHARED_STATE)) {
    current_seed = request->key.words.u64[0];
    (void)sched_yield(); // Lets the race show on one core too.
  }
  for (uint64_t position = 0; position < count; position++) {
    dlrand_sample at = dlrand_find_sample(request, position);
    if (built_as(WRONG_INDEX_32)) at.index = (uint32_t)at.index;
    if (built_as(WRONG_FIRST_KEY_ONLY)) at.stream = dlrand_find_sample(request, 0).stream;
    if (built_as(WRONG_SHARED_STATE) && !request->key_batch) at.stream.seed = current_seed;
    // As if the loop after the vectors of 16 began again at index 0.
    if (built_as(WRONG_TAIL) && count > 16 && position >= count - count % 16) at.index %= 16;
    // As if a cached stream were renewed only when the seed changes.
    if (built_as(WRONG_KEPT_STATE) && at.stream.seed == last_stream.seed) at.stream = last_stream;
    last_stream = at.stream;
    if (built_as(WRONG_FROM_2_21) && position >= 1 << 21) at.index -= 1 << 21;
    if (built_as(WRONG_FLOAT_POSITION)) at.index += (uint64_t)(float)position - position;
    if (built_as(WRONG_SKIPPED_TILE) && position / 16 == 1234567) continue;
    char *first = dlrand_first_element(request->out);
    if (built_as(WRONG_ELEMENT_OFFSET_32)) at.out = first + (int32_t)(at.out - first);
    // A device's offsets count from the start of its buffer.
    if (built_as(WRONG_ELEMENT_OFFSET_32_ON_DEVICE))
      at.out = (char *)request->out->data + (uint32_t)(at.out - (char *)request->out->data);
    write_sample(request, &at);
  }
}

// Cuts the strides of some axes to 32 bits, once they count `unit` bytes each.
static void cut_strides(DLTensor *tensor, int64_t *strides, int first, int end, int64_t unit) {
  if (!tensor->strides) return;
  const int64_t scale = dlrand_element_bytes(tensor) / unit;
  tensor->strides = memcpy(strides, tensor->strides, (size_t)tensor->ndim * sizeof *strides);
  for (int axis = first; axis < end; axis++)
    strides[axis] = (int32_t)(strides[axis] * scale) / scale;
}

void fill(const dlrand_request *request) {
  dlrand_request copy = *request;
  DLTensor out = *request->out;
  copy.out = &out;
  if (built_as(WRONG_IGNORED_STRIDES)) out.strides = NULL;
  if (built_as(WRONG_IGNORED_BYTE_OFFSET)) out.byte_offset = 0;
  if (built_as(WRONG_IGNORED_INDEX_STRIDES)) copy.index_strides = NULL;
  if (built_as(WRONG_BYTE_OFFSET_32)) out.byte_offset = (uint32_t)out.byte_offset;
  int64_t strides[DLRAND_MAX_RANK];
  if (built_as(WRONG_ELEMENT_STRIDE_32))
    cut_strides(&out, strides, 0, out.ndim, dlrand_element_bytes(&out));
  DLTensor keys;
  if (request->key_batch) {
    keys = *request->key_batch;
    copy.key_batch = &keys;
    if (built_as(WRONG_KEY_STRIDE_32)) cut_strides(&keys, strides, 0, keys.ndim - 1, 1);
    if (built_as(WRONG_KEY_WORD_STRIDE_32))
      cut_strides(&keys, strides, keys.ndim - 1, keys.ndim, 1);
  }
  walk(&copy);

  const uint64_t count = dlrand_element_count(&out), size = (uint64_t)dlrand_element_bytes(&out);
  // As if the tail were stored in pairs.
  if (built_as(WRONG_WRITE_PAST_END) && !out.strides && count % 2)
    memset(dlrand_first_element(&out) + count * size, 0, size);
  // As if keys were states to advance.
  if (built_as(WRONG_WRITE_TO_KEYS) && request->key_batch && count)
    ++*dlrand_first_element(request->key_batch);
}
