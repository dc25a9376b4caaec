// Requests whose row parameters have a chosen length.
#ifndef DLRAND_CONFORMANCE_ROWS_H
#define DLRAND_CONFORMANCE_ROWS_H

#include "catalogue.h"

// The samples have the shape (rows, draws), and each row of parameters serves its draws.
typedef struct row_shape {
  int64_t length, rows, draws;
} row_shape;

// `type_choice` picks the rows' type, unless the parameters state it. Where no index may reach K,
// the first axis is a batch and the draws are cut short.
trial start_rows(pair subject, param_set params, row_shape shape, size_t type_choice);

// Declares rows of this length, all in one place, in a request whose samples share their rows. It
// empties the output, so that they are never read.
void declare_row_length(call *made, int64_t length);

enum { LONGEST_ROW = 1 << 27 };

#endif
