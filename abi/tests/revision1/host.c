// A host of revision 1: it draws through libdlrand, and straight from the plugin that it is given.
#include <dlrand.h>

#include <stdlib.h>
#include <string.h>

static dlrand_error error = DLRAND_ERROR_INIT;

static void require(bool holds, const char *what) {
  if (holds) return;
  (void)fprintf(stderr, "%s failed; the last message was: %s\n", what, error.message);
  exit(1);
}
#define REQUIRE(condition) require(condition, #condition)

static const uint32_t BITS_OF_42[] = {2632642643, 2012563771, 314527917};

static void *allocate(void *user, uint64_t bytes) {
  ++*(int *)user;
  return malloc(bytes);
}

static void release(void *user, void *memory) {
  --*(int *)user;
  free(memory);
}

static void use_plugin(const dlrand_plugin *plugin, const dlrand_host *host, dlrand_key key) {
  dlrand_device_info info = {.size = sizeof info};
  REQUIRE(!plugin->describe_device(0, &info, &error) && info.device.device_type == kDLCPU);
  dlrand_device *device = NULL;
  REQUIRE(!plugin->open(&(dlrand_open_args){sizeof(dlrand_open_args), 0, 0, 1, NULL, host}, &device,
                        &error));
  uint32_t words[2] = {0};
  const DLTensor out = dlrand_host_tensor(words, DLRAND_UINT32, 1, (int64_t[]){2});
  const dlrand_request request = {
      .size = sizeof request, .op = DLRAND_OP_BITS, .key = key, .out = &out, .index_origin = 1};
  const dlrand_generator *philox = dlrand_find_generator(plugin, "philox");
  uint64_t scratch_bytes = 1;
  REQUIRE(philox->supports(device, request.op, out.dtype) == DLRAND_SUPPORT_EXACT);
  REQUIRE(!philox->prepare(device, &request, &scratch_bytes, &error) && !scratch_bytes);
  REQUIRE(!philox->generate(device, &request, &error));
  REQUIRE(memcmp(words, BITS_OF_42 + 1, sizeof words) == 0);
  plugin->close(device);
}

static void use_library(dlrand_context *context, dlrand_key key) {
  float x[2] = {0};
  const DLTensor out = dlrand_host_tensor(x, DLRAND_FLOAT32, 1, (int64_t[]){2});
  dlrand_options options = {.size = sizeof options,
                            .global_shape = (int64_t[]){3},
                            .offset = (int64_t[]){1},
                            .shard_rank = 1,
                            .check_flags = DLRAND_REPLAY | DLRAND_CHECK_ELEMENTS};
  REQUIRE(!dlrand_uniform(context, &key, &out, dlrand_int(-1), dlrand_real(1), &options, &error));
  REQUIRE(x[0] == 0.9162973F && x[1] == 0.49464953F);
  REQUIRE(dlrand_normal(context, &key, &out, dlrand_int(0), dlrand_int(-1), NULL, &error) ==
          DLRAND_INVALID_ARGUMENT);

  options = (dlrand_options){.size = sizeof options};
  REQUIRE(!dlrand_rng_create(context, NULL, &(uint64_t){42}, &options.rng, &error));
  for (int draw = 0; draw < 3; draw++)
    REQUIRE(!dlrand_exponential(context, NULL, &out, dlrand_int(1), &options, &error));
  char text[DLRAND_KEY_TEXT_SIZE];
  REQUIRE(!dlrand_rng_next_key(options.rng, &key, &error));
  REQUIRE(!dlrand_key_to_text(&key, text, sizeof text, &error));
  REQUIRE(strcmp(text, "philox:1559dc23fc236fce:65f0df7e31c55cfe") == 0);
  dlrand_rng_free(options.rng);
}

int main(int count, char **words) {
  int live_blocks = 0;
  const dlrand_host host = {sizeof host, 0, &live_blocks, allocate, release, NULL};
  const dlrand_config config = {.size = sizeof config, .host = &host, .max_threads = 1};
  dlrand_context *context = NULL;
  const dlrand_plugin *plugin = NULL;
  dlrand_key key;
  REQUIRE(count == 2 && !dlrand_open(&config, &context, &error) && live_blocks > 0);
  REQUIRE(!dlrand_make_key(context, "philox", 42, &key, &error));
  REQUIRE(!dlrand_load_plugin(context, words[1], &plugin, &error));
  use_plugin(plugin, &host, key);
  use_library(context, key);
  dlrand_close(context);
  REQUIRE(live_blocks == 0);
}
