/* `unruly_tool WAY [NUMBER]` ends badly in the way that is named. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <time.h>

#define APART __attribute__((noinline))

/* NOLINTBEGIN(clang-analyzer-core.NullDereference, clang-analyzer-unix.Malloc): the faults. */
static APART void fault(long site) {
  volatile long *volatile nowhere = NULL;
  if (site == 1) nowhere[0] = 1;
  if (site == 2) nowhere[1] = nowhere[2];
}

static void eat(long megabytes) {
  for (long i = 0; i < megabytes << 8; i++) *(volatile char *)malloc(1 << 12) = 1;
  nanosleep(&(struct timespec){.tv_sec = 100}, NULL);
}
/* NOLINTEND(clang-analyzer-core.NullDereference, clang-analyzer-unix.Malloc) */

static APART void call_nothing(long site) {
  void (*volatile nothing)(long site) = NULL;
  if (site == 1) nothing(site); /* NOLINT(clang-analyzer-core.CallAndMessage): the fault. */
  puts("one more try");
  if (site == 2) nothing(0); /* NOLINT(clang-analyzer-core.CallAndMessage): the fault. */
}

static APART void give_up(long site) {
  if (site == 1) abort();
  puts("one more try");
  if (site == 2) abort();
}

static void *fault_in_thread(void *site) {
  fault(*(long *)site);
  return NULL;
}

static void start_thread(long site) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, fault_in_thread, &site) == 0) pthread_join(thread, NULL);
}

static void raise_again(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void fault_with_handler(long site) {
  signal(SIGSEGV, raise_again);
  fault(site);
}

static long ping(long depth);

static APART long pong(long depth) {
  volatile char padding[200] = {1};
  return ping(depth + 1) + padding[0];
}

static APART long ping(long depth) {
  volatile char padding[200] = {1};
  return depth < 0 ? 0 : pong(depth + 1) + padding[0];
}

static void recurse(long depth) { printf("%ld\n", ping(depth)); }

static void work(long milliseconds) {
  while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) continue;
}

static void ask_to_be_traced(long unused) {
  (void)unused;
  if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0) exit(EXIT_FAILURE);
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    void (*act)(long number);
  } ways[] = {{"fault", fault},     {"abort", give_up},     {"thread", start_thread},
              {"recurse", recurse}, {"eat", eat},           {"handler", fault_with_handler},
              {"work", work},       {"call", call_nothing}, {"trace", ask_to_be_traced}};
  for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; i++) {
    if (strcmp(arguments[1], ways[i].name) != 0) continue;
    ways[i].act(count > 2 ? strtol(arguments[2], NULL, 10) : 0);
    return EXIT_SUCCESS;
  }
  return EXIT_FAILURE;
}
