// dlrand's own samplers, which any cipher can drive: from a valid request to its sampler.
#pragma once

#include "ciphers/cipher.h"
#include "engine/batch.h"

#define native_sampler ISA_SYMBOL(native_sampler)
#define native_row_sampler ISA_SYMBOL(native_row_sampler)

struct sampler native_sampler(const struct cipher *cipher, const dlrand_request *request);
row_sampler native_row_sampler(const row_plan *plan);
