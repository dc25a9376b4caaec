#include "output_file.h"

#include "escape.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(output_file *file) {
  complain("cannot write %s: %s", file->name, strerror(errno ? errno : EIO));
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

// The temporary files that a signal must remove. An empty path is a free slot.
static char staged[MOST_OUTPUT_FILES][PATH_MAX + 16];
static pid_t owner; // A forked child leaves them alone.

static void remove_staged(int number) {
  for (int i = 0; i < MOST_OUTPUT_FILES && getpid() == owner; i++) (void)unlink(staged[i]);
  (void)signal(number, SIG_DFL);
  (void)raise(number);
}

// Creates a temporary file beside the destination. Returns its descriptor, or -1.
static int open_staging(output_file *file) {
  static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
  owner = getpid();
  for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
    if (signal(endings[i], remove_staged) == SIG_IGN) (void)signal(endings[i], SIG_IGN);
  int slot = 0;
  while (slot < MOST_OUTPUT_FILES - 1 && *staged[slot]) slot++;
  file->staging_path = staged[slot];
  (void)snprintf(file->staging_path, sizeof *staged, "%.*s.dlrand-XXXXXX",
                 folder_length(file->destination), file->destination);
  return mkostemp(file->staging_path, O_CLOEXEC);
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
  const mode_t mask = umask(077);
  (void)umask(mask);
  (void)fchmod(descriptor, exists ? old.st_mode & 0777 : 0666 & ~mask);
  file->stream = fdopen(descriptor, "w");
  if (!file->stream) (void)close(descriptor);
  return file->stream || fail(file);
}

bool output_commit(output_file *file) {
  if (fflush(file->stream) != 0 || ferror(file->stream)) return fail(file);
  if (file->destination) {
    if (fsync(fileno(file->stream)) != 0 || rename(file->staging_path, file->destination) != 0)
      return fail(file);
    *file->staging_path = '\0';
  }
  output_discard(file);
  return true;
}

void output_discard(output_file *file) {
  if (file->stream && file->stream != stdout) (void)fclose(file->stream);
  if (file->staging_path) {
    (void)unlink(file->staging_path);
    *file->staging_path = '\0';
  }
  free(file->destination);
  *file = (output_file){0};
}
