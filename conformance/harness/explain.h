// Putting a failed trial into words.
#pragma once

#include "basics.h"
#include "trial.h"

// Whether two tensors in the output's shape agree on an element. If not, it says so in `why`.
bool check_element(const ref_request *model, const ref_tensor *expected, const ref_tensor *actual,
                   int64_t number, failure *why);

// Each of the rest appends to `why`, and returns false.

// The first wrong element of the output's memory, or else its first wrong guard byte.
bool explain_output(const trial *attempt, unsigned char *expected, unsigned char *actual,
                    failure *why);

// The first byte that differs, of which there is one, in memory that should have been left alone.
bool explain_stray_write(const char *what, const unsigned char *expected,
                         const unsigned char *actual, uint64_t first_element, failure *why);

// Which of a case's requests it was.
bool explain_request(const trial *attempt, failure *why);
