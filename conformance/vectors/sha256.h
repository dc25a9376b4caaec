// SHA-256 (FIPS 180-4), for the digests of long vectors.
#ifndef DLRAND_CONFORMANCE_SHA256_H
#define DLRAND_CONFORMANCE_SHA256_H

#include <stddef.h>

typedef struct sha256_digest {
  char hex[65];
} sha256_digest;

sha256_digest sha256(const unsigned char *message, size_t size);

#endif
