// Deriving keys. A key is returned as a block: seed, then offset, each low word first.
#ifndef DLRAND_KERNEL_FOLD_H
#define DLRAND_KERNEL_FOLD_H

#include "philox.h"

// Also child `data` of a split.
DLRAND_FN dlrand_block dlrand_fold_integer(dlrand_stream stream, dlrand_u64 data) {
  return dlrand_stream_block(stream, data, 0, DLRAND_DOMAIN_BASE);
}

// The Davies-Meyer construction over Philox. It needs no key, so a device plugin computes it on the
// host and passes 16 bytes to its kernel.
DLRAND_FN dlrand_block dlrand_digest_string(const char *bytes, dlrand_u64 length) {
  dlrand_block state = dlrand_make_block(length, dlrand_counter_high(0, DLRAND_DOMAIN_STRING, 0));
  for (dlrand_u64 start = 0; start <= length; start += 8) {
    dlrand_u64 chunk = 0;
    for (dlrand_u64 i = 0; i < 8 && start + i < length; i++)
      chunk |= (dlrand_u64)(unsigned char)bytes[start + i] << 8 * i;
    const dlrand_block mixed = dlrand_philox(chunk, state);
    for (int i = 0; i < 4; i++) state.words[i] ^= mixed.words[i];
  }
  return state;
}

// fold_in_string's key, from the text's digest.
DLRAND_FN dlrand_block dlrand_fold_digest(dlrand_stream stream, dlrand_block digest) {
  const dlrand_block first =
      dlrand_stream_block(stream, dlrand_block_half(digest, 0), 0, DLRAND_DOMAIN_STRING + 1);
  stream.seed = dlrand_block_half(first, 0);
  stream.offset = dlrand_block_half(first, 1);
  return dlrand_stream_block(stream, dlrand_block_half(digest, 1), 0, DLRAND_DOMAIN_STRING + 2);
}

#endif
