#include "output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(output_file *file) {
  (void)fprintf(stderr, "dlrand: cannot write %s: %s\n", file->name, strerror(errno ? errno : EIO));
  output_discard(file);
  return false;
}

// Of a path, with its slash.
static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

// Where a chain of links ends, even if no file is there yet. It has no loop, since stat found none.
static char *follow_links(const char *start) {
  char *path = strdup(start), target[PATH_MAX];
  for (ssize_t length = 0; path && (length = readlink(path, target, sizeof target)) > 0;) {
    char *link = path;
    if (asprintf(&path, "%.*s%.*s", *target == '/' ? 0 : folder_length(link), link, (int)length,
                 target) < 0)
      path = NULL;
    free(link);
  }
  return path;
}

// Gives the staged data a name beside the destination: links `unnamed` to it, or with -1 creates an
// empty file. Returns the file's descriptor, or -1.
static int name_staging(output_file *file, int unnamed) {
  char source[40];
  (void)snprintf(source, sizeof source, "/proc/self/fd/%d", unnamed);
  for (int attempt = 0;; attempt++) {
    char *path = NULL;
    if (asprintf(&path, "%.*s.dlrand-%d-%d", folder_length(file->destination), file->destination,
                 getpid(), attempt) < 0)
      return -1;
    int descriptor = unnamed;
    if (unnamed < 0)
      descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    else if (linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
      descriptor = -1;
    if (descriptor >= 0) {
      file->staging_path = path;
      return descriptor;
    }
    free(path);
    if (errno != EEXIST) return -1;
  }
}

// A file with no name vanishes even if the process is killed. Not every file system has them.
static int open_staging(output_file *file) {
  char *copy = strdup(file->destination);
  if (!copy) return -1;
  const bool can_link = access("/proc/self/fd", X_OK) == 0;
  const int unnamed = can_link ? open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
  free(copy);
  return unnamed >= 0 ? unnamed : name_staging(file, -1);
}

bool output_open(output_file *file, const char *path) {
  if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
    *file = (output_file){.stream = stdout, .name = "standard output"};
    return true;
  }
  *file = (output_file){.name = path};
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  if (!exists && (errno != ENOENT || !*path)) return fail(file);
  if (exists && !S_ISREG(old.st_mode)) {
    file->stream = fopen(path, "we");
    return file->stream || fail(file);
  }
  if (exists && access(path, W_OK) != 0) return fail(file);
  file->destination = follow_links(path);
  const int descriptor = file->destination ? open_staging(file) : -1;
  if (descriptor < 0) return fail(file);
  if (exists) (void)fchmod(descriptor, old.st_mode & 0777);
  file->stream = fdopen(descriptor, "w");
  if (!file->stream) (void)close(descriptor);
  return file->stream || fail(file);
}

bool output_commit(output_file *file) {
  if (fflush(file->stream) != 0 || ferror(file->stream)) return fail(file);
  if (file->destination) {
    const int descriptor = fileno(file->stream);
    if (fsync(descriptor) != 0 || (!file->staging_path && name_staging(file, descriptor) < 0) ||
        rename(file->staging_path, file->destination) != 0)
      return fail(file);
    free(file->staging_path);
    file->staging_path = NULL;
  }
  output_discard(file);
  return true;
}

void output_discard(output_file *file) {
  if (file->stream && file->stream != stdout) (void)fclose(file->stream);
  if (file->staging_path) (void)unlink(file->staging_path);
  free(file->staging_path);
  free(file->destination);
  *file = (output_file){0};
}
