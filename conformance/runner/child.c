#include "child.h"

#include "support/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50 };

// Returns the channel's new descriptor, which is clear of the standard three.
static int isolate(pid_t parent, int channel, int output) {
  (void)setpgid(0, 0);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
  // A handler that the parent installed must not hide a crash.
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS};
  for (size_t i = 0; i < LENGTH(faults); i++) (void)signal(faults[i], SIG_DFL);
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  const int moved = fcntl(channel, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  (void)close(channel);
  if (moved < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0) _exit(1);
  (void)dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  return moved;
}

bool child_start(child *self, void (*body)(int channel, const void *argument), const void *argument,
                 failure *why) {
  int sockets[2] = {-1, -1}, pipe_ends[2] = {-1, -1};
  const pid_t parent = getpid();
  pid_t id = -1;
  (void)fflush(NULL); // Or the child would write out the parent's buffers again.
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0 &&
      pipe2(pipe_ends, O_CLOEXEC) == 0)
    id = fork();
  if (id < 0) failed(why, "cannot start a process: %s", strerror(errno));
  if (id <= 0) {
    (void)close(sockets[0]);
    (void)close(pipe_ends[0]);
  }
  if (id == 0) {
    body(isolate(parent, sockets[1], pipe_ends[1]), argument);
    _exit(0);
  }
  (void)close(sockets[1]);
  (void)close(pipe_ends[1]);
  if (id < 0) return false;
  (void)setpgid(id, id);
  (void)fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK);
  *self = (child){.id = id, .channel = sockets[0], .output = pipe_ends[0]};
  return true;
}

// One read, so that a child that never stops printing cannot hold the parent. Returns false at the
// end of the output.
static bool collect_output(child *self) {
  char chunk[65536];
  const ssize_t size = read(self->output, chunk, sizeof chunk);
  size_t used = strlen(self->printed);
  for (ssize_t i = 0; i < size && used < sizeof self->printed - 1; i++)
    self->printed[used++] = (char)(chunk[i] ? chunk[i] : ' ');
  self->printed[used] = '\0';
  return size != 0;
}

// Returns its wait status.
static int reap(child *self) {
  (void)kill(-self->id, SIGKILL);
  (void)kill(self->id, SIGKILL);
  int status = 0;
  while (waitpid(self->id, &status, 0) < 0 && errno == EINTR) continue;
  (void)collect_output(self);
  (void)close(self->channel);
  (void)close(self->output);
  self->id = 0;
  return status;
}

void child_stop(child *self) {
  if (self->id) (void)reap(self);
}

// It is left unreaped, so that its id stays ours until its group has been killed.
static bool has_ended(const child *self) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)self->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static child_state report_death(child *self, failure *why) {
  const int status = reap(self);
  if (WIFSIGNALED(status))
    failed(why, "the process was killed by signal %d (%s)", WTERMSIG(status),
           strsignal(WTERMSIG(status)));
  else
    failed(why, "the process exited with status %d", WEXITSTATUS(status));
  return CHILD_DIED;
}

child_state child_ask(child *self, const void *question, size_t question_size, void *answer,
                      size_t answer_size, double seconds, failure *why) {
  const double deadline = monotonic_seconds() + seconds;
  self->printed[0] = '\0';
  (void)send(self->channel, question, question_size, MSG_NOSIGNAL | MSG_DONTWAIT);
  struct pollfd watched[] = {{.fd = self->channel, .events = POLLIN},
                             {.fd = self->output, .events = POLLIN}};
  for (;;) {
    // Once the channel has closed, the child's end is moments away.
    (void)poll(watched, LENGTH(watched), watched[0].fd < 0 ? 1 : POLL_MILLISECONDS);
    const bool ended = has_ended(self);
    const ssize_t size = recv(self->channel, answer, answer_size, MSG_DONTWAIT | MSG_TRUNC);
    if (!collect_output(self)) watched[1].fd = -1;
    if (size == (ssize_t)answer_size) return CHILD_ANSWERED;
    if (ended) return report_death(self, why);
    if (size == 0) watched[0].fd = -1;
    if (monotonic_seconds() > deadline) {
      child_stop(self);
      failed(why, "no answer within %g s", seconds);
      return CHILD_HUNG;
    }
  }
}
