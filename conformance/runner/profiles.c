#include "profiles.h"

const char *const certify_profile_names[CERTIFY_PROFILE_COUNT + 1] = {
    [CERTIFY_BASE_FTZ] = "base-ftz",         [CERTIFY_BASE] = "base",
    [CERTIFY_FULL_FTZ] = "full-ftz",         [CERTIFY_FULL] = "full",
    [CERTIFY_FULL_0_2_FTZ] = "full-0.2-ftz", [CERTIFY_FULL_0_2] = "full-0.2",
};

// A released profile keeps its ops, so that a right plugin stays certified. The newest takes every
// op until its release fixes its last.
static const struct {
  uint32_t last_op; // 0 for the few pairs that the op table marks as the base.
  bool allows_flushing;
  certify_profile next;
} PROFILES[CERTIFY_PROFILE_COUNT] = {
    [CERTIFY_BASE_FTZ] = {0, true, CERTIFY_BASE},
    [CERTIFY_BASE] = {0, false, CERTIFY_FULL},
    [CERTIFY_FULL_FTZ] = {DLRAND_OP_STOCHASTIC_ROUND, true, CERTIFY_FULL},
    [CERTIFY_FULL] = {DLRAND_OP_STOCHASTIC_ROUND, false, CERTIFY_FULL_0_2},
    [CERTIFY_FULL_0_2_FTZ] = {UINT32_MAX, true, CERTIFY_FULL_0_2},
    [CERTIFY_FULL_0_2] = {UINT32_MAX, false, CERTIFY_PROFILE_COUNT},
};

bool profile_requires(certify_profile profile, pair subject) {
  return subject.op->generator == PHILOX && (subject.op->code <= PROFILES[profile].last_op ||
                                             (subject.op->in_base && is_usual(subject)));
}

bool profile_allows_flushing(certify_profile profile) {
  return PROFILES[profile].allows_flushing;
}

certify_profile profile_after(certify_profile profile) {
  return profile == CERTIFY_PROFILE_COUNT ? CERTIFY_BASE_FTZ : PROFILES[profile].next;
}
