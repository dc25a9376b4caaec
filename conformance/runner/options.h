// What a run is asked to do.
#pragma once

#include <stdbool.h>

typedef enum certify_profile {
  CERTIFY_BASE_FTZ,
  CERTIFY_BASE,
  CERTIFY_FULL_FTZ,
  CERTIFY_FULL,
  CERTIFY_FULL_0_2_FTZ,
  CERTIFY_FULL_0_2,
  CERTIFY_PROFILE_COUNT
} certify_profile;

// The list ends with NULL.
extern const char *const certify_profile_names[CERTIFY_PROFILE_COUNT + 1];

typedef struct certify_options {
  const char *program;      // how to invoke the command, for rerun lines
  const char *backend;      // NAME or PATH, optionally with :INDEX, as dlrand_open_backend takes it
  certify_profile profile;  // decides the verdict
  bool tries_every_profile; // no --profile: also find out which profiles the plugin earns
  const char *only; // --case: NULL, or cases and groups (prefixes that end at a '/'), joined by ','
  const char *json_path, *junit_path; // may be NULL
  double timeout_seconds;             // --timeout, for each case; 0 for the default
  bool fail_fast;                     // --fail-fast: stop at the first fault
  bool list_only;                     // --list: print case names and run nothing
  bool list_groups;                   // --groups: print what each group tests and run nothing
} certify_options;
