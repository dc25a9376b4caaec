// Plain keys: deriving them, and their text and byte forms.
#include "fixture.h"

#define KEY_42 "philox:000000000000002a:0000000000000000"

static void assert_text(const dlrand_key *key, const char *expected) {
  char text[DLRAND_KEY_TEXT_SIZE];
  assert_ok(dlrand_key_to_text(key, text, sizeof text, &error));
  assert_string_equal(text, expected);
}

// The values are the worked examples of docs/spec/streams.md.
TEST(keys_are_derived_as_specified) {
  dlrand_key key, child, children[3];
  memset(children, 0xff, sizeof children);
  assert_ok(dlrand_make_key(context, NULL, 42, &key, &error));
  const dlrand_key direct = dlrand_philox_key(42);
  assert_memory_equal(&key, &direct, sizeof key);
  assert_ok(dlrand_split(context, &key, 3, children, &error));
  assert_text(&children[0], "philox:77f5493b9ceaf053:5742b3d712bf50ad");
  for (uint64_t i = 0; i < 3; i++) {
    assert_ok(dlrand_fold_in(context, &key, i, &child, &error));
    assert_memory_equal(&child, &children[i], sizeof child);
  }
  assert_ok(dlrand_fold_in_string(context, &key, "encoder.weight", 14, &child, &error));
  assert_text(&child, "philox:56389b7bb9f17959:dfcf83f561d77d99");
  assert_ok(dlrand_fold_in_string(context, &key, NULL, 0, &child, &error));
  assert_text(&child, "philox:13304d3dd1eecbe9:d7269ac2e821658a");
  assert_ok(dlrand_split(context, &key, 0, NULL, &error));
}

TEST(a_result_may_overwrite_its_key) {
  dlrand_key apart[2], keys[2] = {dlrand_philox_key(7)};
  assert_ok(dlrand_split(context, &keys[0], 2, apart, &error));
  assert_ok(dlrand_split(context, &keys[0], 2, keys, &error));
  assert_memory_equal(keys, apart, sizeof keys);
}

TEST(batches_equal_plain_keys) {
  int32_t seeds[] = {5, -1};
  uint64_t parents[2][2], children[2][3][2], named[2][2];
  const DLTensor seed_tensor = TENSOR(seeds, DLRAND_INT32, 2);
  const DLTensor batch = TENSOR(parents, DLRAND_UINT64, 2, 2);
  const DLTensor split = TENSOR(children, DLRAND_UINT64, 2, 3, 2);
  const DLTensor folded = TENSOR(named, DLRAND_UINT32, 2, 4);
  assert_ok(
      dlrand_make_key_batch(context, NULL, &batch, dlrand_tensor(&seed_tensor), NULL, &error));
  assert_ok(dlrand_split_batch(context, NULL, &split, OPTIONS(.key_batch = &batch), &error));
  assert_ok(dlrand_fold_in_batch(context, NULL, &folded, dlrand_string("bias", 4),
                                 OPTIONS(.key_batch = &batch), &error));
  for (int i = 0; i < 2; i++) {
    const dlrand_key parent = dlrand_philox_key((uint64_t)(int64_t)seeds[i]);
    dlrand_key child;
    assert_ok(dlrand_fold_in(context, &parent, 2, &child, &error));
    assert_memory_equal(children[i][2], &child.words, 16);
    assert_ok(dlrand_fold_in_string(context, &parent, "bias", 4, &child, &error));
    assert_memory_equal(named[i], &child.words, 16);
  }
}

TEST(text_is_read_as_people_keep_it) {
  const char *const texts[] = {KEY_42, "  " KEY_42 "\r\n", "\xef\xbb\xbf" KEY_42 "\n",
                               "PHILOX:000000000000002A:0000000000000000"};
  const dlrand_key expected = dlrand_philox_key(42);
  assert_text(&expected, KEY_42);
  for (size_t i = 0; i < COUNT(texts); i++) {
    dlrand_key key;
    assert_ok(dlrand_key_from_text(texts[i], &key, &error));
    assert_memory_equal(&key, &expected, sizeof key);
  }
}

TEST(damaged_text_is_refused) {
  const char *const cases[][2] = {{"42", "no ':'"},
                                  {"philox:2a:0", "16 hex digits"},
                                  {"philox:000000000000002a", "has 1 words"},
                                  {"philox:0000002a:00000000", "of 32 bits"},
                                  {"philox:000000000000002g:0000000000000000", "hex digits"},
                                  {KEY_42 " x", "more after"},
                                  {KEY_42 ":0000000000000000", "has 3 words"},
                                  {":00000000", "not a name"},
                                  {"a b:00000000", "not a name"},
                                  {"fourteen_chars:00000000", "too long"}};
  const dlrand_key before = dlrand_philox_key(1);
  dlrand_key key = before;
  for (size_t i = 0; i < COUNT(cases); i++)
    assert_invalid(dlrand_key_from_text(cases[i][0], &key, &error), cases[i][1]);
  char cut[] = KEY_42;
  for (size_t length = strlen(cut); length-- > 0;) {
    cut[length] = '\0';
    assert_invalid(dlrand_key_from_text(cut, &key, &error), "is not a key");
  }
  assert_memory_equal(&key, &before, sizeof key);
  assert_invalid(dlrand_key_to_text(&key, cut, sizeof cut - 1, &error), "needs 41");
}

static const uint8_t VERSION_1[] = {'D', 'L', 'R', 'K', 1, 64, 2, 6, 'p', 'h',
                                    'i', 'l', 'o', 'x', 8, 7,  6, 5, 4,   3,
                                    2,   1,   9,   0,   0, 0,  0, 0, 0,   0xf0};

TEST(bytes_have_the_documented_form) {
  dlrand_key key;
  assert_ok(dlrand_key_from_bytes(VERSION_1, sizeof VERSION_1, &key, &error));
  assert_text(&key, "philox:0102030405060708:f000000000000009");
  uint8_t bytes[DLRAND_KEY_BYTES_SIZE];
  size_t length = 0;
  assert_ok(dlrand_key_to_bytes(&key, bytes, sizeof bytes, &length, &error));
  assert_int_equal(length, sizeof VERSION_1);
  assert_memory_equal(bytes, VERSION_1, length);
  assert_invalid(dlrand_key_to_bytes(&key, bytes, length - 1, &length, &error), "needs 30");
}

TEST(damaged_bytes_are_refused) {
  dlrand_key key;
  for (size_t length = 0; length < sizeof VERSION_1; length++)
    assert_invalid(dlrand_key_from_bytes(VERSION_1, length, &key, &error), "bytes");
  uint8_t bytes[sizeof VERSION_1];
  for (size_t at = 0; at < 8; at++) {
    memcpy(bytes, VERSION_1, sizeof bytes);
    bytes[at]++;
    assert_fails(dlrand_key_from_bytes(bytes, sizeof bytes, &key, &error),
                 at == 4 ? DLRAND_UNSUPPORTED : DLRAND_INVALID_ARGUMENT,
                 at == 4 ? "format version 2" : "key");
  }
}

// The longest key that there can be, of a generator that this library does not know.
TEST(foreign_keys_survive_both_forms) {
  dlrand_key key = {"thirteen_char", 32, 12, {{0}}}, from_text, from_bytes;
  for (uint32_t i = 0; i < 12; i++) key.words.u32[i] = 0x9e3779b9 * (i + 1);
  char text[DLRAND_KEY_TEXT_SIZE + 9];
  uint8_t bytes[DLRAND_KEY_BYTES_SIZE];
  size_t length = 0;
  assert_ok(dlrand_key_to_text(&key, text, DLRAND_KEY_TEXT_SIZE, &error));
  assert_ok(dlrand_key_from_text(text, &from_text, &error));
  assert_ok(dlrand_key_to_bytes(&key, bytes, sizeof bytes, &length, &error));
  assert_ok(dlrand_key_from_bytes(bytes, length, &from_bytes, &error));
  assert_memory_equal(&from_text, &key, sizeof key);
  assert_memory_equal(&from_bytes, &key, sizeof key);
  memcpy(text + strlen(text), ":00000000", 10);
  assert_invalid(dlrand_key_from_text(text, &from_text, &error), "too many words");
  assert_fails(dlrand_fold_in(context, &key, 0, &key, &error), DLRAND_UNSUPPORTED,
               "no generator \"thirteen_char\"; it has philox");
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
