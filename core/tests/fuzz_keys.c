// A key that either parser accepts comes back the same from both of its forms.
#include "support/fuzzing.h"

static void require_round_trips(const dlrand_key *key) {
  char text[DLRAND_KEY_TEXT_SIZE], bytes[DLRAND_KEY_BYTES_SIZE];
  size_t length = 0;
  dlrand_key again[2];
  REQUIRE(!dlrand_key_to_text(key, text, sizeof text, NULL) &&
          !dlrand_key_from_text(text, &again[0], NULL));
  REQUIRE(!dlrand_key_to_bytes(key, bytes, sizeof bytes, &length, NULL) &&
          !dlrand_key_from_bytes(bytes, length, &again[1], NULL));
  for (int i = 0; i < 2; i++)
    REQUIRE(memcmp((const char *)key, (const char *)&again[i], sizeof *key) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dlrand_key key;
  dlrand_error error = DLRAND_ERROR_INIT;
  if (accepted(dlrand_key_from_bytes(data, size, &key, &error), &error)) require_round_trips(&key);
  char *text = as_text(data, size);
  if (accepted(dlrand_key_from_text(text, &key, &error), &error)) require_round_trips(&key);
  free(text);
  return 0;
}
