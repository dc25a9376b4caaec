// Finding and loading plugins, and the context's use of host services.
#include "counted_host.h"
#include "fixture.h"
#include "support/scratch_folder.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

static const dlrand_plugin *plugin;

static int start(void **state) {
  return unsetenv("DLRAND_PLUGIN_PATH") || unsetenv("ODD_PLUGIN") || open_context(state);
}

static dlrand_status load(const char *name) {
  return dlrand_load_plugin(context, name, &plugin, &error);
}

static void reopen(const char *plugin_path) {
  dlrand_close(context);
  context = NULL;
  assert_ok(dlrand_open(&(dlrand_config){.size = sizeof(dlrand_config), .plugin_path = plugin_path},
                        &context, &error));
}

static void write_file(const char *path, const void *bytes, size_t count) {
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, count, file), count);
  assert_int_equal(fclose(file), 0);
}

TEST_WITH(missing_and_foreign_files_are_named, start, close_context) {
  assert_fails(load("nonesuch"), DLRAND_BAD_PLUGIN, "no libdlrand_nonesuch.so in /");
  assert_fails(load("./nonesuch.so"), DLRAND_BAD_PLUGIN, "./nonesuch.so: No such file");
  assert_fails(load("/tmp"), DLRAND_BAD_PLUGIN, "not a regular file");
  assert_fails(load(LIBRARY), DLRAND_BAD_PLUGIN, "does not export dlrand_plugin_entry");
  static char start_of_file[8192];
  write_file("zeros.so", start_of_file, sizeof start_of_file);
  assert_fails(load("./zeros.so"), DLRAND_BAD_PLUGIN, "cannot load the plugin ./zeros.so");
  FILE *whole = fopen(CPU_PLUGIN, "rb");
  assert_non_null(whole);
  assert_int_equal(fread(start_of_file, sizeof start_of_file, 1, whole), 1);
  assert_int_equal(fclose(whole), 0);
  write_file("cut.so", start_of_file, sizeof start_of_file);
  assert_fails(load("./cut.so"), DLRAND_BAD_PLUGIN, "cut short");
}

TEST_WITH(tables_are_negotiated, start, close_context) {
  const char *const refused[][2] = {{"needs a newer host", "later ABI revision"},
                                    {"short", "shorter"},
                                    {"missing slot", "its table has a NULL slot"},
                                    {"hollow generator", "vtable has a NULL slot"}};
  for (size_t i = 0; i < COUNT(refused); i++) {
    setenv("ODD_PLUGIN", refused[i][0], 1);
    assert_fails(load(ODD_PLUGIN), DLRAND_BAD_PLUGIN, refused[i][1]);
  }
  setenv("ODD_PLUGIN", "newer", 1);
  assert_ok(load(ODD_PLUGIN));
  assert_int_equal(plugin->revision, DLRAND_ABI_REVISION + 1);
}

static void count_cpu(void *user, const char *name, const char *path) {
  if (strcmp(name, "cpu") != 0) return;
  assert_contains(path, scratch_folder);
  ++*(int *)user;
}

// The odd plugin stands in as "cpu", to show which folder was used.
TEST_WITH(folders_are_searched_in_order, start, close_context) {
  assert_int_equal(symlink(ODD_PLUGIN, "libdlrand_cpu.so"), 0);
  assert_int_equal(mkdir("first", 0700) || symlink(CPU_PLUGIN, "first/libdlrand_cpu.so"), 0);
  setenv("DLRAND_PLUGIN_PATH", "::", 1);
  reopen(NULL);
  assert_ok(load("cpu"));
  assert_string_equal(plugin->name, "cpu"); // Not the one in the working directory.

  char folders[128];
  (void)snprintf(folders, sizeof folders, "/nonesuch::%s", scratch_folder);
  setenv("DLRAND_PLUGIN_PATH", folders, 1);
  reopen(NULL);
  assert_ok(load("cpu"));
  assert_string_equal(plugin->name, "odd");
  int found = 0;
  dlrand_find_plugins(context, count_cpu, &found);
  assert_int_equal(found, 1);
  dlrand_key key;
  assert_fails(dlrand_make_key(context, NULL, 1, &key, &error), DLRAND_NO_DEVICE,
               "device cpu:0: the odd driver is not installed");

  (void)snprintf(folders, sizeof folders, "%s/first", scratch_folder);
  reopen(folders);
  assert_ok(load("cpu"));
  assert_string_equal(plugin->name, "cpu");

  setenv("DLRAND_PLUGIN_PATH", "/usr/lib:first", 1);
  dlrand_context *other = NULL;
  assert_invalid(dlrand_open(NULL, &other, &error), "relative folder \"first\"");
}

TEST_WITH(backends_take_a_device_index, start, close_context) {
  const dlrand_backend *backend = NULL;
  assert_ok(dlrand_open_backend(context, CPU_PLUGIN ":0", NULL, &backend, &error));
  assert_int_equal(backend->info->device.device_type, kDLCPU);
  dlrand_close_backend(backend);
  assert_fails(dlrand_open_backend(context, "cpu:1", NULL, &backend, &error), DLRAND_NO_DEVICE,
               "device 1");
}

static const dlrand_config COUNTED = {.size = sizeof COUNTED, .host = &COUNTING};

TEST_WITH(each_failed_allocation_is_an_error_and_no_leak, start, close_context) {
  int allowed = 0;
  for (dlrand_status status = DLRAND_OUT_OF_MEMORY; status != DLRAND_OK; allowed++) {
    assert_int_equal(status, DLRAND_OUT_OF_MEMORY);
    allocation_countdown = allowed;
    dlrand_context *counted = NULL;
    dlrand_key key;
    status = dlrand_open(&COUNTED, &counted, &error);
    if (status == DLRAND_OK) status = dlrand_make_key(counted, NULL, 1, &key, &error);
    dlrand_close(counted);
    assert_int_equal(live_blocks, 0);
  }
  assert_true(allowed > 3); // The context, the backend and the plugin's device.
}

enum { RACERS = 8 };
static pthread_barrier_t starting_line;

static void *first_call(void *counted) {
  dlrand_key key;
  pthread_barrier_wait(&starting_line);
  const bool right = !dlrand_make_key(counted, NULL, 9, &key, NULL) && key.words.u64[0] == 9;
  return right ? counted : NULL;
}

TEST_WITH(racing_first_calls_leak_no_backend, start, close_context) {
  allocation_countdown = NEVER;
  pthread_barrier_init(&starting_line, NULL, RACERS);
  for (int round = 0; round < 50; round++) {
    dlrand_context *counted = NULL;
    assert_ok(dlrand_open(&COUNTED, &counted, &error));
    pthread_t threads[RACERS];
    for (int i = 0; i < RACERS; i++)
      assert_int_equal(pthread_create(&threads[i], NULL, first_call, counted), 0);
    for (int i = 0; i < RACERS; i++) {
      void *result = NULL;
      pthread_join(threads[i], &result);
      assert_non_null(result);
    }
    dlrand_close(counted);
    assert_int_equal(live_blocks, 0);
  }
  pthread_barrier_destroy(&starting_line);
}

int main(void) {
  return run_defined_tests(enter_scratch_folder, remove_scratch_folder);
}
