// SHA-256 (FIPS 180-4), for the digests of long vectors.
#ifndef DLRAND_CONFORMANCE_SHA256_H
#define DLRAND_CONFORMANCE_SHA256_H

#include <stddef.h>

enum { SHA256_BYTES = 32 };

void sha256(const unsigned char *message, size_t size, unsigned char digest[SHA256_BYTES]);

#endif
