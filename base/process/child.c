#define _GNU_SOURCE /* NOLINT: the C library's name, for MAP_ANONYMOUS, pipe2 and vfork. */
#include "base/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum {
  SAMPLE_MILLISECONDS = 20,
  /* A child that stays suspended while this process runs must still end some day. */
  HELD_SLOWDOWN = 30,
  CHUNK_SIZE = 1 << 14,
  LAST_CHUNKS = 64, /* As much as a pipe can be made to hold. */
  KEPT_OUTPUT = 1 << 17,
};

void *map_shared(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void unmap_shared(void *memory, size_t size) { munmap(memory, size); }

/* Makes only system calls, since after vfork the memory is still the parent's. */
static void detach(pid_t parent) {
  setpgid(0, 0);
  /* A group of its own is out of the reach of Ctrl-C. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  /* Linux takes 1 to mean no core at all, whereas 0 still pipes one to a program. */
  setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
  /* A sanitizer's or a test framework's handlers would hide the signal. */
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

pid_t fork_child(void) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    detach(parent);
    exit_when_out_of_memory(CHILD_OUT_OF_MEMORY, false);
  }
  return child;
}

static void isolate(pid_t parent, int output) {
  detach(parent);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
}

void become_program(char *const *arguments) {
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_FILE_SIZE, MAX_FILE_SIZE});
  execvp(arguments[0], arguments);
}

/* Returns the end that the child writes to, or -1. */
static int prepare(Child *child, Error *error) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    error_set(error, "cannot make a pipe: %s", strerror(errno));
    return -1;
  }
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  /* If SIGCHLD was inherited as ignored, the child's status would be thrown away. */
  struct sigaction action;
  if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN) {
    signal(SIGCHLD, SIG_DFL);
  }
  *child = (Child){.output = ends[0]};
  descendants_begin(&child->descendants);
  return ends[1];
}

static void release(Child *child) {
  descendants_end(&child->descendants);
  close(child->output);
}

static bool is_host;

bool hosts_foreign_code(void) { return is_host; }

static void skip_exit_handlers(void) { _exit(EXIT_FAILURE); }

void become_host(void) {
  /* The limit on cores cannot be raised from 0. */
  prctl(PR_SET_DUMPABLE, 0);
  /* A library that calls exit must not run the parent's handlers. */
  atexit(skip_exit_handlers);
  exit_when_out_of_memory(CHILD_OUT_OF_MEMORY, false);
  is_host = true;
}

bool start_function(Child *child, void (*work)(void *context), void *context, Error *error) {
  const int output = prepare(child, error);
  if (output < 0) return false;
  /* What is buffered now would otherwise pass for the child's output. */
  fflush(stdout);
  child->inherited_bytes = inherited_bytes();
  const pid_t parent = getpid();
  child->id = fork();
  if (child->id == 0) {
    isolate(parent, output);
    become_host();
    work(context);
    _exit(EXIT_SUCCESS);
  }
  if (child->id < 0) error_set(error, "cannot start a process: %s", strerror(errno));
  close(output);
  if (child->id < 0) release(child);
  /* Both sides do this, since either may run first. */
  if (child->id > 0) setpgid(child->id, child->id);
  return child->id > 0;
}

/* Unlike fork, it costs the same however large this process is; unlike posix_spawn, it can set
 * limits. Returns 0 or an errno. */
static int spawn(char *const *arguments, int output, pid_t *id) {
  const pid_t parent = getpid();
  volatile int cause = 0;
  /* NOLINTBEGIN(clang-analyzer-*fork, bugprone-unsafe-functions): system calls alone follow. */
  const pid_t started = vfork();
  if (started == 0) {
    isolate(parent, output);
    become_program(arguments);
    cause = errno;
    _exit(EXIT_FAILURE);
  }
  /* NOLINTEND(clang-analyzer-*fork, bugprone-unsafe-functions) */
  if (started < 0) return errno;
  if (cause) waitpid(started, NULL, 0);
  *id = started;
  return cause;
}

bool start_program(Child *child, char *const *arguments, Error *error) {
  const int output = prepare(child, error);
  if (output < 0) return false;
  /* No handler may run in the child while it borrows this process's memory. */
  sigset_t all;
  sigset_t old_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &old_mask);
  const int cause = spawn(arguments, output, &child->id);
  sigprocmask(SIG_SETMASK, &old_mask, NULL);
  close(output);
  if (cause) release(child);
  return !cause || FAIL(error, "cannot start %s: %s", arguments[0], strerror(cause));
}

/* False if nothing was there to read. */
static bool read_output(int input, Text *output) {
  static const char gap[] = "\n[...]\n";
  char chunk[CHUNK_SIZE];
  const ssize_t size = read(input, chunk, sizeof chunk);
  size_t kept = 0;
  for (ssize_t i = 0; i < size; i++) {
    if (chunk[i]) chunk[kept++] = chunk[i];
  }
  if (kept) text_append(output, chunk, kept);
  if (output->count > 3 * KEPT_OUTPUT) {
    char *middle = output->items + KEPT_OUTPUT;
    memmove(middle, output->items + output->count - KEPT_OUTPUT, KEPT_OUTPUT);
    memcpy(middle, gap, sizeof gap - 1);
    text_truncate(output, 2 * (size_t)KEPT_OUTPUT);
  }
  return size > 0;
}

bool has_child_ended(pid_t child) {
  siginfo_t information = {0};
  return waitid(P_PID, (id_t)child, &information, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         information.si_pid == child;
}

static uint32_t processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

/* How long the time between two samples would have been on an idle machine. */
static double fair_seconds(Usage before, Usage now, double elapsed) {
  const double worked = MAX(now.processor_seconds - before.processor_seconds, 0);
  if (now.runnable) return worked / MIN(now.runnable, processor_count());
  /* After a long gap, this process was itself suspended or starved. */
  const double watched = MIN(elapsed, 2e-3 * SAMPLE_MILLISECONDS);
  return MAX(MIN(worked, elapsed), now.held ? watched / HELD_SLOWDOWN : watched);
}

/* The end of the output proves nothing, since other processes may inherit the pipe. */
static void supervise(const Child *child, Limits limits, ChildExit *ending) {
  const int exit_notice = (int)syscall(SYS_pidfd_open, child->id, 0);
  struct pollfd watched[] = {{child->output, POLLIN}, {exit_notice, POLLIN}};
  Usage before = {0};
  double sampled = clock_seconds();
  double spent = 0;
  while (!has_child_ended(child->id) && !ending->out_of_time && !ending->out_of_memory) {
    /* Before Linux 5.3 there is no notice, and a closed pipe is the best hint. */
    const bool is_blind = watched[0].fd < 0 && exit_notice < 0;
    if (poll(watched, LENGTH(watched), is_blind ? 1 : SAMPLE_MILLISECONDS) > 0 &&
        watched[0].revents && !read_output(child->output, &ending->output)) {
      watched[0].fd = -1;
    }
    const double elapsed = clock_seconds() - sampled;
    if (elapsed < 1e-3 * SAMPLE_MILLISECONDS) continue;
    const Usage now = descendants_usage(&child->descendants);
    if (has_child_ended(child->id)) break;
    spent += fair_seconds(before, now, elapsed);
    sampled += elapsed;
    before = now;
    const uint64_t bytes = now.resident_bytes - MIN(now.resident_bytes, child->inherited_bytes);
    ending->out_of_memory = limits.megabytes && bytes >> 20 >= limits.megabytes;
    ending->out_of_time = !ending->out_of_memory && spent > limits.seconds;
  }
  if (exit_notice >= 0) close(exit_notice);
}

ChildExit finish_child(Child *child, Limits limits) {
  ChildExit ending = {0};
  supervise(child, limits, &ending);
  kill(-child->id, SIGKILL);
  kill(child->id, SIGKILL);
  int status = 0;
  while (waitpid(child->id, &status, 0) < 0 && errno == EINTR) continue;
  while (waitpid(-child->id, NULL, 0) > 0) continue;
  for (int i = 0; i < LAST_CHUNKS && read_output(child->output, &ending.output); i++) continue;
  release(child);
  if (ending.out_of_time || ending.out_of_memory) return ending;
  if (WIFSIGNALED(status)) ending.signal = WTERMSIG(status);
  if (WIFEXITED(status)) ending.status = WEXITSTATUS(status);
  return ending;
}

bool is_crash_signal(int number) {
  return number == SIGABRT || number == SIGBUS || number == SIGFPE || number == SIGILL ||
         number == SIGSEGV || number == SIGSYS || number == SIGTRAP;
}

void describe_signal(int number, Text *text) {
  static const char *const names[NSIG] = {
      [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",   [SIGILL] = "SIGILL",
      [SIGKILL] = "SIGKILL", [SIGPIPE] = "SIGPIPE", [SIGSEGV] = "SIGSEGV", [SIGSYS] = "SIGSYS",
      [SIGTERM] = "SIGTERM", [SIGTRAP] = "SIGTRAP", [SIGXCPU] = "SIGXCPU"};
  if (number > 0 && number < NSIG && names[number]) {
    text_format(text, "%s", names[number]);
  } else {
    text_format(text, "signal %d", number);
  }
}
