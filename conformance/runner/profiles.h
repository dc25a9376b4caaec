// What each profile requires of a plugin.
#pragma once

#include "harness/op_table.h"
#include "options.h"

bool profile_requires(certify_profile profile, pair subject);

// Whether a required pair may be inexact, if it is wrong only where a subnormal is involved.
bool profile_allows_flushing(certify_profile profile);

// The one to aim at after earning `profile`. CERTIFY_PROFILE_COUNT stands for none, on both sides.
certify_profile profile_after(certify_profile profile);
