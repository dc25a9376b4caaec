#include "probes.h"

// The repairs of a root and a quotient have only one lane.
#if defined(REPAIRED)
#include "../plugin/samplers.h"
#elif defined(__AVX2__)
#include "backends/cpu/simd/avx2.h"
#endif

#include <dlrand/kernel/threefry.h>

#define PROBE(name, formula)                                                                       \
  __attribute__((visibility("default"), flatten)) probe DR_OWN(name);                              \
  void DR_OWN(name)(const void *words, void *values) {                                             \
    for (size_t byte = 0; byte < BATCH_BYTES; byte += sizeof(DR_WORD)) {                           \
      DR_WORD word;                                                                                \
      memcpy(&word, (const char *)words + byte, sizeof word);                                      \
      const DR_REAL value = formula;                                                               \
      memcpy((char *)values + byte, &value, sizeof value);                                         \
    }                                                                                              \
  }

#define DR_BITS 32
#include "probe_widths.h"
#undef DR_BITS
#define DR_BITS 64
#include "probe_widths.h"
PROBE(nx_normal, DR(times_root_two)(dlrand_nx_erfinv(signed_unit_64(word)), own_format_64))
