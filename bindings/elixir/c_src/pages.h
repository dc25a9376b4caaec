// Making a large output's fresh memory cheap to touch.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };
enum { LEAST_MAPPED_AT_ONCE = 512 << 10, MOST_MAPPED_AT_ONCE = 8 << 20 };

// A heap grows at its end, so the last whole page stands for all.
static inline bool is_resident(char *data, size_t bytes) {
  char *end = data + bytes;
  unsigned char state = 0;
  return mincore(end - (uintptr_t)end % PAGE_BYTES - PAGE_BYTES, 1, &state) == 0 && state & 1;
}

// With small pages, faults cost more than the draw, and freeing them stalls a normal scheduler. A
// VM may refuse huge pages, so this says whether the output should also be mapped in one step. A
// very large one is left to the draw's threads, which fault side by side. Both are only advice, and
// would waste time on memory that is being used again, as in a loop.
static inline bool advise_pages(char *data, size_t bytes) {
  if (bytes < LEAST_MAPPED_AT_ONCE || is_resident(data, bytes)) return false;
  const size_t lead = (0 - (uintptr_t)data) % HUGE_PAGE_BYTES;
  if (bytes >= lead + HUGE_PAGE_BYTES)
    (void)madvise(data + lead, (bytes - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  return bytes <= MOST_MAPPED_AT_ONCE;
}

static inline void map_pages(char *data, size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  const size_t skipped = (0 - (uintptr_t)data) % PAGE_BYTES;
  if (bytes > skipped) (void)madvise(data + skipped, bytes - skipped, MADV_POPULATE_WRITE);
#else
  (void)data, (void)bytes;
#endif
}

static inline void prepare_pages(char *data, size_t bytes) {
  if (advise_pages(data, bytes)) map_pages(data, bytes);
}
