// What the rows of the op table are written with.
#pragma once

#include "basics.h"
#include "op_table.h"

#define PARAMS(...)                                                                                \
  .param_count = (int)LENGTH(((param_role[]){__VA_ARGS__})), .roles = {__VA_ARGS__}

#define WRITES(all, usual, main) .types = (all), .usual_type = (usual), .main_types = (main)
#define ALL_MAIN(all, usual) WRITES(all, usual, all)
#define FLOATS(main) WRITES(FLOAT_TYPES, REF_FLOAT32, main)
#define INDICES(main) WRITES(INTEGER_TYPES, REF_INT64, main), .stays_apart = true

enum {
  U8 = 1 << REF_UINT8,
  I16 = 1 << REF_INT16,
  I32 = 1 << REF_INT32,
  I64 = 1 << REF_INT64,
  F16 = 1 << REF_FLOAT16,
  BF16 = 1 << REF_BFLOAT16,
  F64 = 1 << REF_FLOAT64,
};
