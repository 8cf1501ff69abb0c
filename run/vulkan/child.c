#define _DEFAULT_SOURCE /* NOLINT: the C library's name, which gives MAP_ANONYMOUS and NSIG. */

#include "run/vulkan/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/clock.h"
#include "ir/grammar.h"

enum { POLL_MILLISECONDS = 20, CHUNK_SIZE = 512, PIPE_CAPACITY = 1 << 16 };

void *map_shared(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void unmap_shared(void *memory, size_t size) { munmap(memory, size); }

static void skip_exit_handlers(void) { _exit(EXIT_FAILURE); }

static void isolate(pid_t parent, const int channel[2]) {
  setpgid(0, 0);
#ifdef __linux__
  /* A group of its own is out of the reach of Ctrl-C. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  /* The limit below does not hold for cores that are piped to a program. */
  prctl(PR_SET_DUMPABLE, 0);
#endif
  if (getppid() != parent) _exit(EXIT_FAILURE);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  /* A sanitizer's or a test framework's handlers would hide the signal. */
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  close(channel[0]);
  dup2(channel[1], STDOUT_FILENO);
  dup2(channel[1], STDERR_FILENO);
  /* A library that calls exit must not run the parent's handlers. */
  atexit(skip_exit_handlers);
}

/* False if nothing was there to read. */
static bool read_tail(int input, Ending *ending) {
  char chunk[CHUNK_SIZE];
  const ssize_t size = read(input, chunk, sizeof chunk);
  if (size <= 0) return false;
  const size_t length = strlen(ending->tail);
  size_t kept = MIN(length, sizeof ending->tail - 1 - (size_t)size);
  memmove(ending->tail, ending->tail + length - kept, kept);
  for (ssize_t i = 0; i < size; i++) {
    if (chunk[i]) ending->tail[kept++] = chunk[i];
  }
  ending->tail[kept] = '\0';
  return true;
}

/* Leaves the child unreaped, so that its id cannot pass to another process before the kill. */
static bool has_ended(pid_t child) {
  siginfo_t information = {0};
  return waitid(P_PID, (id_t)child, &information, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         information.si_pid == child;
}

/* The end of the output proves nothing, since other processes may inherit the pipe. */
static void supervise(pid_t child, int input, double timeout, Ending *ending) {
  const double deadline = clock_seconds() + timeout;
  struct pollfd watched = {.fd = input, .events = POLLIN};
  while (!ending->timed_out && !has_ended(child)) {
    if (poll(&watched, 1, watched.fd < 0 ? 1 : POLL_MILLISECONDS) > 0 &&
        !read_tail(input, ending)) {
      watched.fd = -1;
    }
    ending->timed_out = clock_seconds() > deadline && !has_ended(child);
  }
  kill(-child, SIGKILL);
  while (waitpid(child, &ending->status, 0) < 0 && errno == EINTR) continue;
  for (int i = 0; i < PIPE_CAPACITY / CHUNK_SIZE && read_tail(input, ending); i++) continue;
  size_t length = strlen(ending->tail);
  while (length && ending->tail[length - 1] == '\n') ending->tail[--length] = '\0';
}

bool run_in_child(void (*work)(void *context), void *context, double timeout, Ending *ending,
                  Error *error) {
  *ending = (Ending){0};
  int channel[2];
  if (pipe(channel) != 0) return FAIL(error, "cannot make a pipe: %s", strerror(errno));
  for (size_t i = 0; i < 2; i++) fcntl(channel[i], F_SETFD, FD_CLOEXEC);
  fcntl(channel[0], F_SETFL, O_NONBLOCK);
  /* What is buffered now would otherwise pass for the child's output. */
  fflush(stdout);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    isolate(parent, channel);
    work(context);
    _exit(EXIT_SUCCESS);
  }
  if (child < 0) error_set(error, "cannot start a process: %s", strerror(errno));
  close(channel[1]);
  if (child > 0) {
    /* Both sides do this, since either may run first. */
    setpgid(child, child);
    supervise(child, channel[0], timeout, ending);
  }
  close(channel[0]);
  return child > 0;
}

void describe_ending(const Ending *ending, Text *text) {
  static const Enumerant signal_names[] = {
      {"SIGABRT", SIGABRT}, {"SIGBUS", SIGBUS},   {"SIGFPE", SIGFPE},   {"SIGILL", SIGILL},
      {"SIGKILL", SIGKILL}, {"SIGPIPE", SIGPIPE}, {"SIGSEGV", SIGSEGV}, {"SIGSYS", SIGSYS},
      {"SIGTERM", SIGTERM}, {"SIGTRAP", SIGTRAP}, {"SIGXCPU", SIGXCPU}, {0}};
  if (!WIFSIGNALED(ending->status)) {
    text_format(text, "exit status %d", WEXITSTATUS(ending->status));
    return;
  }
  const int number = WTERMSIG(ending->status);
  const char *name = enumerant_name(signal_names, (uint32_t)number);
  if (starts_with(name, "SIG")) {
    text_format(text, "%s", name);
  } else {
    text_format(text, "signal %d", number);
  }
}
