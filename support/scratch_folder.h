// A temporary working directory for a group of tests.
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch_folder[] = "/tmp/dlrand-test-XXXXXX";

static inline int enter_scratch_folder(void **state) {
  (void)state;
  return !mkdtemp(scratch_folder) || chdir(scratch_folder) != 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *place) {
  (void)status;
  (void)kind;
  (void)place;
  return remove(path);
}

static inline int remove_scratch_folder(void **state) {
  (void)state;
  return chdir("/") != 0 || nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0;
}
