// All that the library needs from the operating system. A port replaces system.c.
#pragma once

#include <dlrand/abi.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { PATH_CAPACITY = 4096 };

#define PLUGIN_PREFIX "libdlrand_"
#define PLUGIN_SUFFIX ".so"

// NULL if it is unset, or if the process runs with privileges that its caller lacks.
const char *dlrand_trusted_variable(const char *name);

// The absolute folder that holds this library, or "" if that cannot be told.
const char *dlrand_library_folder(void);

bool dlrand_file_exists(const char *path);

// Visits a folder's entries in order of name. A folder that cannot be read has none.
void dlrand_list_folder(const char *folder, void (*visit)(void *user, const char *entry),
                        void *user);

// Loads a shared object for good, and finds its entry function.
dlrand_status dlrand_load_entry(const char *path, dlrand_entry_fn *entry, dlrand_error *error);

// Never 0, and another number in a forked child.
uint32_t dlrand_process_id(void);

// Changes at each fork, in the parent too.
uint32_t dlrand_fork_count(void);

dlrand_status dlrand_read_entropy(uint64_t *value, dlrand_error *error);

// Zeroed memory that forked children share. With `file`, other processes can open it as well.
dlrand_status dlrand_map_shared(size_t bytes, int *file, void **memory, dlrand_error *error);

// What that process holds as `their_file`, or NULL if it holds no such memory.
void *dlrand_open_shared(uint32_t process, int their_file, size_t bytes, int *file);

// `file` is -1 if there is none.
void dlrand_unmap_shared(void *memory, size_t bytes, int file);

// A lock that a fork cannot leave held: it names the holder's process, so a child takes it over.
// Zero is free.
typedef _Atomic uint32_t process_lock;

// `process` is dlrand_process_id(). Returns whether the lock was taken over, in which case what it
// guards may be half changed.
bool dlrand_lock(process_lock *lock, uint32_t process);
void dlrand_unlock(process_lock *lock);
