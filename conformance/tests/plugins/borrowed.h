// The test plugin's values for the ops past `bernoulli`. It borrows them from the reference, so
// they test the suite's requests and checks, and not the reference.
#pragma once

#include "harness/op_table.h"

bool is_borrowed(uint32_t op);

// The request is valid, and its tensors are in host memory.
ref_request model_of_request(generator_id generator, const dlrand_request *request);
void fill_borrowed(const dlrand_request *request);
