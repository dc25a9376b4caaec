#include "system.h"

#include <dlrand/error.h>

#include <dirent.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Written once, as the library loads: the loader may have used a relative path, which a later
// change of directory would point somewhere else.
static char library_folder[PATH_CAPACITY];

__attribute__((constructor)) static void find_library_folder(void) {
  Dl_info info;
  char *slash = NULL;
  if (dladdr(library_folder, &info) && info.dli_fname && realpath(info.dli_fname, library_folder))
    slash = strrchr(library_folder, '/');
  *(slash ? slash : library_folder) = '\0';
}

const char *dlrand_library_folder(void) {
  return library_folder;
}

const char *dlrand_trusted_variable(const char *name) {
  return secure_getenv(name);
}

bool dlrand_file_exists(const char *path) {
  return access(path, F_OK) == 0;
}

void dlrand_list_folder(const char *folder, void (*visit)(void *user, const char *entry),
                        void *user) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    visit(user, entries[i]->d_name);
    free(entries[i]);
  }
  free(entries);
}

// The loader maps segments without checking that the file holds them, and then dies of SIGBUS.
static bool is_cut_short(int file, uint64_t size) {
  Elf64_Ehdr header;
  if (pread(file, &header, sizeof header, 0) != sizeof header ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
    return false; // The loader refuses these itself.
  for (size_t i = 0; i < header.e_phnum; i++) {
    Elf64_Phdr segment;
    const off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
    if (pread(file, &segment, sizeof segment, offset) != sizeof segment ||
        (segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > size))
      return true;
  }
  return false;
}

// NULL if the file is safe to hand to the loader.
static const char *file_problem(const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return strerror(errno);
  struct stat status;
  const char *problem = NULL;
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
    problem = "it is not a regular file";
  else if (is_cut_short(file, (uint64_t)status.st_size))
    problem = "the file is cut short";
  (void)close(file);
  return problem;
}

dlrand_status dlrand_load_entry(const char *path, dlrand_entry_fn *entry, dlrand_error *error) {
  const char *problem = file_problem(path);
  void *library = problem ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return DLRAND_FAIL(error, DLRAND_BAD_PLUGIN, "cannot load the plugin %s: %s", path,
                       problem ? problem : dlerror());
  void *symbol = dlsym(library, DLRAND_ENTRY_SYMBOL);
  if (!symbol)
    return DLRAND_FAIL(error, DLRAND_BAD_PLUGIN, "%s is no dlrand plugin: it does not export %s",
                       path, DLRAND_ENTRY_SYMBOL);
  memcpy(entry, &symbol, sizeof *entry);
  return DLRAND_OK;
}

uint32_t dlrand_process_id(void) {
  return (uint32_t)getpid();
}

static _Atomic uint32_t forks;

static void count_fork(void) {
  atomic_fetch_add(&forks, 1);
}

// Both before and after, since other threads run on while the fork is made.
__attribute__((constructor)) static void watch_forks(void) {
  (void)pthread_atfork(count_fork, count_fork, NULL);
}

uint32_t dlrand_fork_count(void) {
  return atomic_load(&forks);
}

dlrand_status dlrand_read_entropy(uint64_t *value, dlrand_error *error) {
  while (getrandom(value, sizeof *value, 0) != sizeof *value)
    if (errno != EINTR)
      return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "the system gives no entropy (%s); give a seed",
                         strerror(errno));
  return DLRAND_OK;
}

// Closes the file if it fails.
static void *map_file(size_t bytes, int file) {
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
  if (memory == MAP_FAILED && file >= 0) (void)close(file);
  return memory == MAP_FAILED ? NULL : memory;
}

dlrand_status dlrand_map_shared(size_t bytes, int *file, void **memory, dlrand_error *error) {
  *memory = NULL;
  if (file) *file = memfd_create("dlrand", MFD_CLOEXEC);
  if (!file || (*file >= 0 && ftruncate(*file, (off_t)bytes) == 0))
    *memory = map_file(bytes, file ? *file : -1);
  else if (*file >= 0)
    (void)close(*file);
  if (*memory) return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "cannot allocate %zu bytes of shared memory: %s",
                     bytes, strerror(errno));
}

void *dlrand_open_shared(uint32_t process, int their_file, size_t bytes, int *file) {
  char path[64];
  (void)snprintf(path, sizeof path, "/proc/%" PRIu32 "/fd/%d", process, their_file);
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink ||
      (size_t)status.st_size != bytes)
    return NULL;
  *file = open(path, O_RDWR | O_CLOEXEC);
  return *file < 0 ? NULL : map_file(bytes, *file);
}

void dlrand_unmap_shared(void *memory, size_t bytes, int file) {
  (void)munmap(memory, bytes);
  if (file >= 0) (void)close(file);
}

// Set beside the holder's id once a thread may be asleep on the lock. No id has this bit.
static const uint32_t HAS_WAITERS = 1U << 31;

bool dlrand_lock(process_lock *lock, uint32_t process) {
  for (uint32_t mine = process, seen = 0;;) {
    if ((seen & ~HAS_WAITERS) != process) {
      if (atomic_compare_exchange_strong(lock, &seen, mine)) return seen != 0;
    } else if (atomic_compare_exchange_strong(lock, &seen, process | HAS_WAITERS)) {
      mine = process | HAS_WAITERS; // Others may still be asleep when this thread wakes.
      (void)syscall(SYS_futex, lock, FUTEX_WAIT_PRIVATE, mine, NULL, NULL, 0);
      seen = 0;
    }
  }
}

void dlrand_unlock(process_lock *lock) {
  if (atomic_exchange(lock, 0) & HAS_WAITERS)
    (void)syscall(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
