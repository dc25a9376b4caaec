// What each profile requires of a plugin.
#ifndef DLRAND_CONFORMANCE_PROFILES_H
#define DLRAND_CONFORMANCE_PROFILES_H

#include "certify.h"
#include "harness/op_table.h"

bool profile_requires(certify_profile profile, pair subject);

// Whether a required pair may be inexact, if it is wrong only where a subnormal is involved.
bool profile_allows_flushing(certify_profile profile);

#endif
