// The ops of threefry and nx that make each element alone.
#include "samplers.h"

#include <dlrand/kernel/threefry.h>

typedef struct element {
  const dlrand_request *request;
  dlrand_sample at;
  dlrand_words key;
  dlrand_rounding to;
  uint32_t run_length; // Only nx reads it.
} element;

static dlrand_words halves(uint64_t x) {
  return (dlrand_words){(uint32_t)(x >> 32), (uint32_t)x};
}

static uint64_t joined(dlrand_words x) {
  return (uint64_t)x.first << 32 | x.second;
}

static dlrand_words block_at(const element *self, dlrand_words key, uint64_t counter) {
  return dlrand_threefry(key, halves(counter ^ self->at.stream.counter_xor));
}

// Draw j of `count`, with 64 bits or else 32.
static uint64_t draw(const element *self, dlrand_words key, bool wide, uint64_t j, uint32_t count) {
  if (!self->to.nx) {
    const dlrand_words block = block_at(self, key, j);
    return wide ? joined(block) : block.first ^ block.second;
  }
  if (wide) return joined(block_at(self, key, j << 32 | (j + count)));
  return dlrand_nx_word(block_at(self, key, joined(dlrand_nx_counter((uint32_t)j, count))),
                        (uint32_t)j, count);
}

#define DR_BITS 32
#include "threefry_widths.h"
#undef DR_BITS
#define DR_BITS 64
#include "threefry_widths.h"
#undef DR_BITS

static uint64_t randint(const element *self) {
  const dlrand_request *request = self->request;
  const int width = request->out->dtype.bits;
  const bool inclusive = request->flags & DLRAND_INCLUSIVE_HIGH, nx = self->to.nx;
  const dlrand_integer low = integer_param(request, &self->at, 0),
                       high = integer_param(request, &self->at, 1);
  const dlrand_range range =
      nx ? dlrand_wrapped_range(low, high, inclusive, width)
         : dlrand_clipped_range(low, high, inclusive, width, request->out->dtype.code == kDLInt);
  uint64_t draws[2];
  for (uint64_t i = 0; i < 2; i++)
    draws[i] = nx ? draw(self, self->key, width == 64, i * self->run_length + self->at.index,
                         2 * self->run_length) &
                        UINT64_MAX >> (64 - width)
                  : draw(self, block_at(self, self->key, i), width == 64, self->at.index, 0);
  if (nx || width == 64)
    return range.low + dlrand_two_draw_remainder64(draws[0], draws[1], range.size,
                                                   dlrand_reciprocal64(range.size),
                                                   (uint64_t)1 << width / 2);
  const uint32_t size = (uint32_t)range.size;
  return range.low + dlrand_two_draw_remainder32((uint32_t)draws[0], (uint32_t)draws[1], size,
                                                 dlrand_reciprocal32(size), 1 << 16);
}

static dlrand_words derived_key(const element *self) {
  const uint64_t i = self->at.index;
  if (self->request->op == DLRAND_OP_SPLIT && !self->to.nx) return block_at(self, self->key, i);
  if (self->request->op == DLRAND_OP_SPLIT)
    return (dlrand_words){(uint32_t)draw(self, self->key, false, 2 * i, 2 * self->run_length),
                          (uint32_t)draw(self, self->key, false, 2 * i + 1, 2 * self->run_length)};
  const uint64_t given = integer_param(self->request, &self->at, 0).bits;
  if (self->request->op == DLRAND_OP_KEY) return halves(given);
  return block_at(self, self->key, self->to.nx ? given : (uint32_t)given);
}

static uint64_t value_of(const element *self) {
  const dlrand_request *request = self->request;
  if (request->op == DLRAND_OP_RANDINT) return randint(self);
  if (request->op == DLRAND_OP_BITS)
    return draw(self, self->key, request->out->dtype.bits == 64, self->at.index, 0);
  return (self->to.format == DLRAND_FORMAT_F64 ? from_unit_64 : from_unit_32)(self);
}

void fill_threefry(const dlrand_request *request, bool nx) {
  const DLTensor *out = request->out;
  element self = {.request = request,
                  .to = {arithmetic_format(request), nx},
                  .run_length = (uint32_t)dlrand_run_length(request)};
  for (uint64_t i = 0, count = dlrand_sample_count(request); i < count; i++) {
    self.at = dlrand_find_sample(request, i);
    self.key = (dlrand_words){(uint32_t)self.at.stream.seed, (uint32_t)(self.at.stream.seed >> 32)};
    if (dlrand_describe_op(request->op)->writes_keys) {
      const dlrand_words key = derived_key(&self);
      dlrand_store_sample(out, self.at.out, key.first);
      dlrand_store_sample(out, self.at.out + dlrand_byte_stride(out, out->ndim - 1), key.second);
    } else {
      dlrand_store_sample(out, self.at.out, value_of(&self));
    }
  }
}
