// SHA-256 (FIPS 180-4), for the digests of long vectors.
#pragma once

#include <stddef.h>

typedef struct sha256_digest {
  char hex[65];
} sha256_digest;

sha256_digest sha256(const unsigned char *message, size_t size);
