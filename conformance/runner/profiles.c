#include "profiles.h"

const char *const certify_profile_names[CERTIFY_PROFILE_COUNT + 1] = {
    [CERTIFY_BASE_FTZ] = "base-ftz",
    [CERTIFY_BASE] = "base",
    [CERTIFY_FULL_FTZ] = "full-ftz",
    [CERTIFY_FULL] = "full",
};

bool profile_requires(certify_profile profile, pair subject) {
  if (subject.op->generator != PHILOX) return false;
  return profile == CERTIFY_FULL || profile == CERTIFY_FULL_FTZ ||
         (subject.op->in_base && is_usual(subject));
}

bool profile_allows_flushing(certify_profile profile) {
  return profile == CERTIFY_BASE_FTZ || profile == CERTIFY_FULL_FTZ;
}
