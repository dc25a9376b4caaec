// Saving and restoring Rngs. The stored files are frozen: never write them again.
#include "rng_fixture.h"

enum { MOST_BYTES = 8192, DRAWS_AT = 14 };

static uint8_t saved[MOST_BYTES], other[MOST_BYTES];

static size_t read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  memset(saved, 0, sizeof saved);
  const size_t length = fread(saved, 1, sizeof saved - 1, file);
  fclose(file);
  return length;
}

static void assert_state(dlrand_rng *rng, const uint8_t *bytes, size_t length) {
  uint8_t now[MOST_BYTES];
  assert_int_equal(dlrand_rng_state_size(rng), length);
  assert_ok(dlrand_rng_get_state(rng, now, length, &error));
  assert_memory_equal(now, bytes, length);
}

// Gives an edited state a checksum that holds.
static void seal(uint8_t *bytes, size_t length) {
  uint32_t sum = UINT32_MAX;
  for (size_t bit = 0; bit < 8 * (length - sizeof sum); bit++)
    sum = sum >> 1 ^ ((sum ^ (uint32_t)bytes[bit / 8] >> bit % 8) & 1 ? 0xedb88320U : 0);
  memcpy(bytes + length - sizeof sum, &(uint32_t){~sum}, sizeof sum);
}

TEST(the_frozen_key_still_reads) {
  const dlrand_key expected = dlrand_philox_key(42);
  dlrand_key from_bytes, from_text;
  size_t length = read_file(VECTORS "/key-v1.bin"), written = 0;
  assert_ok(dlrand_key_from_bytes(saved, length, &from_bytes, &error));
  assert_memory_equal(&from_bytes, &expected, sizeof expected);
  assert_ok(dlrand_key_to_bytes(&expected, other, sizeof other, &written, &error));
  assert_int_equal(written, length);
  assert_memory_equal(other, saved, length);
  read_file(VECTORS "/key-v1.txt");
  assert_ok(dlrand_key_from_text((const char *)saved, &from_text, &error));
  assert_memory_equal(&from_text, &expected, sizeof expected);
}

TEST(the_frozen_state_still_reads) {
  const size_t length = read_file(VECTORS "/rng-state-v1.bin");
  dlrand_rng *rng = seeded(NULL, 42), *children[2], *restored = NULL;
  for (int i = 0; i < 3; i++) (void)next_number(rng);
  assert_ok(dlrand_rng_spawn(rng, 2, children, &error));
  assert_state(rng, saved, length);
  assert_ok(dlrand_rng_from_state(context, saved, length, &restored, &error));
  dlrand_key key;
  char text[DLRAND_KEY_TEXT_SIZE];
  assert_ok(dlrand_rng_next_key(restored, &key, &error));
  assert_ok(dlrand_key_to_text(&key, text, sizeof text, &error));
  assert_string_equal(text, "philox:1559dc23fc236fce:65f0df7e31c55cfe");
  dlrand_rng *const all[] = {rng, children[0], children[1], restored, NULL};
  for (size_t i = 0; all[i]; i++) dlrand_rng_free(all[i]);
}

TEST(every_generator_resumes_from_its_state) {
  static const char *const generators[] = {"philox", "threefry", "nx", "xla", "mt19937"};
  for (size_t g = 0; g < COUNT(generators); g++) {
    dlrand_rng *rng = seeded(generators[g], 77), *copy = NULL;
    const size_t length = dlrand_rng_state_size(rng);
    (void)next_number(rng);
    assert_invalid(dlrand_rng_get_state(rng, saved, length - 1, &error), "this state needs");
    assert_ok(dlrand_rng_get_state(rng, saved, length, &error));
    const uint64_t following = next_number(rng);
    assert_ok(dlrand_rng_seed(rng, 1, &error));
    assert_ok(dlrand_rng_set_state(rng, saved, length, &error));
    assert_state(rng, saved, length);
    assert_int_equal(next_number(rng), following);
    assert_ok(dlrand_rng_from_state(context, saved, length, &copy, &error));
    assert_int_equal(next_number(copy), following);
    uint64_t seed = 0;
    assert_ok(dlrand_rng_initial_seed(copy, &seed, &error));
    assert_int_equal(seed, 77);
    dlrand_rng *stranger = seeded(generators[(g + 1) % COUNT(generators)], 1);
    assert_invalid(dlrand_rng_set_state(stranger, saved, length, &error), "is for the generator");
    dlrand_rng_free(stranger);
    dlrand_rng_free(copy);
    dlrand_rng_free(rng);
  }
}

TEST(a_damaged_cut_or_newer_state_changes_nothing) {
  const size_t length = read_file(VECTORS "/rng-state-v1.bin");
  dlrand_rng *rng = seeded(NULL, 5);
  assert_ok(dlrand_rng_get_state(rng, other, sizeof other, &error));
  for (size_t bit = 0; bit < 8 * length; bit++) {
    saved[bit / 8] ^= (uint8_t)(1U << bit % 8);
    assert_int_not_equal(dlrand_rng_set_state(rng, saved, length, &error), DLRAND_OK);
    saved[bit / 8] ^= (uint8_t)(1U << bit % 8);
  }
  assert_invalid(dlrand_rng_set_state(rng, NULL, 0, &error), "empty");
  for (size_t cut = 1; cut < length; cut++)
    assert_invalid(dlrand_rng_set_state(rng, saved, cut, &error), "cut short");
  assert_invalid(dlrand_rng_set_state(rng, saved, length + 1, &error), "checksum");
  seal(saved, length + 8);
  assert_invalid(dlrand_rng_set_state(rng, saved, length + 8, &error), "one for philox has 64");
  saved[4] = 3;
  assert_fails(dlrand_rng_set_state(rng, saved, length, &error), DLRAND_UNSUPPORTED, "version 3");
  assert_state(rng, other, length);
  dlrand_rng_free(rng);
}

TEST(the_defaults_state_has_every_devices_stream) {
  const DLDevice cpu = {kDLCPU, 0}, gpu = {kDLCUDA, 1};
  dlrand_rng *shared = NULL, *copy = NULL, *for_gpu = NULL, *twin = seeded(NULL, 0);
  assert_ok(dlrand_default_rng(context, NULL, &shared, &error));
  assert_ok(dlrand_manual_seed(context, NULL, 7, &error));
  assert_ok(dlrand_manual_seed(context, &gpu, 9, &error));
  assert_ok(dlrand_manual_seed(context, &cpu, 0, &error));
  const size_t length = read_file(VECTORS "/rng-state-v2.bin");
  assert_state(shared, saved, length);
  const uint64_t first = next_number(twin);
  assert_int_equal(next_number(shared), first);
  assert_ok(dlrand_rng_set_state(shared, saved, length, &error));
  assert_int_equal(next_number(shared), first);
  assert_ok(dlrand_rng_from_state(context, saved, length, &copy, &error));
  assert_state(copy, saved, length);
  assert_int_equal(next_number(copy), first);

  assert_ok(dlrand_manual_seed(context, NULL, 1, &error));
  assert_ok(dlrand_manual_seed(context, &(DLDevice){kDLOpenCL, 0}, 1, &error));
  const size_t other_length = dlrand_rng_state_size(shared);
  assert_ok(dlrand_rng_get_state(shared, other, sizeof other, &error));
  for (size_t cut = 1; cut < length; cut++)
    assert_invalid(dlrand_rng_set_state(shared, saved, cut, &error), "cut");
  saved[200] ^= 1; // In the last stream, and under a good checksum of the whole.
  seal(saved, length);
  assert_invalid(dlrand_rng_set_state(shared, saved, length, &error), "checksum");
  assert_state(shared, other, other_length);
  read_file(VECTORS "/rng-state-v2.bin");
  assert_ok(dlrand_rng_set_state(shared, saved, length, &error));
  assert_state(shared, saved, length);
  uint64_t seed = 0;
  assert_ok(dlrand_default_rng(context, &gpu, &for_gpu, &error));
  assert_ok(dlrand_rng_initial_seed(for_gpu, &seed, &error));
  assert_int_equal(seed, 9);
  dlrand_rng_free(copy);
  dlrand_rng_free(twin);
}

TEST(all_64_bits_of_the_count_matter) {
  static const char *const generators[] = {"philox", "threefry", "nx"};
  for (size_t g = 0; g < COUNT(generators); g++) {
    dlrand_rng *rng = seeded(generators[g], 1);
    const size_t length = dlrand_rng_state_size(rng);
    assert_ok(dlrand_rng_get_state(rng, saved, length, &error));
    uint64_t first = next_number(rng);
    for (int shift = 32; shift < 64; shift += 31) {
      memcpy(saved + DRAWS_AT, &(uint64_t){(uint64_t)1 << shift}, sizeof(uint64_t));
      seal(saved, length);
      assert_ok(dlrand_rng_set_state(rng, saved, length, &error));
      assert_int_not_equal(next_number(rng), first);
    }
    memset(saved + DRAWS_AT, 0xff, sizeof(uint64_t));
    seal(saved, length);
    assert_ok(dlrand_rng_set_state(rng, saved, length, &error));
    assert_invalid(try_number(NULL, rng, &first, &error), "seed it again");
    dlrand_rng_free(rng);
  }
}

int main(void) {
  return run_defined_tests(open_context, close_context);
}
