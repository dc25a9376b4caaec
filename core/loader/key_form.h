#ifndef DLRAND_CORE_KEY_FORM_H
#define DLRAND_CORE_KEY_FORM_H

#include <dlrand/abi.h>

// Checks that a key is well formed. A generator that this library has never heard of is fine.
dlrand_status dlrand_check_key_form(const dlrand_key *key, dlrand_error *error);

#endif
