// The generators that these backends know, and what each offers.
#ifndef DLRAND_COMMON_GENERATORS_H
#define DLRAND_COMMON_GENERATORS_H

#include <dlrand/kernel/output.h>
#include <dlrand/ops.h>

// A backend has the first few.
typedef enum generator_id { PHILOX, THREEFRY, NX, XLA, MT19937, GENERATOR_IDS } generator_id;

// Of a valid request.
static inline generator_id generator_of(const dlrand_request *request) {
  switch (request->key.generator[0]) {
    case 't': return THREEFRY;
    case 'n': return NX;
    case 'x': return XLA;
    case 'm': return MT19937;
    default: return PHILOX;
  }
}

// The format that a valid threefry or nx request computes in: the output's, or a parameter's.
dlrand_format arithmetic_format(const dlrand_request *request);

// Whether the generator's stream has the op, and the op that dtype.
bool generator_has(generator_id id, uint32_t op, DLDataType dtype);

// All that a backend must check, but for whether it supports the op and dtype.
dlrand_status validate_request(generator_id id, const dlrand_request *request, DLDevice device,
                               dlrand_error *error);

#endif
