// The samplers of batches that come in both widths.
#include "rows.h"
#include "samplers/attempts.h"

#include <dlrand/kernel/permutation.h>

#define DR_BITS 32
#include "width/all.h"
#undef DR_BITS
#define DR_BITS 64
#include "width/all.h"
