#define _GNU_SOURCE /* NOLINT: the C library's name, which gives RTLD_DEFAULT and NSIG. */

#include "fuzz/api/libfuzzer/crash_handler.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/process/child.h"
#include "fuzz/targets/stack.h"

enum { HANDLER_STACK_SIZE = 1 << 20, HANDLER_FRAMES = 8, HANDLER_SECONDS = 5 };
enum { BEYOND_THREAD_CACHE = 4096, EXIT_LIBFUZZER_CRASH = 77 };

/* As std::type_info is laid out. */
typedef struct {
  const void *methods;
  const char *name;
} ExceptionType;

/* Where glibc leaves the text of a failed assertion, for debuggers. */
typedef struct {
  unsigned size;
  char text[];
} AbortMessage;

const ExceptionType *current_exception_type(void) __asm__("__cxa_current_exception_type");
void end_catch(void) __asm__("__cxa_end_catch");

/* A signal handler gets no context. */
static struct {
  CrashHandler *handler;
  struct sigaction previous_actions[NSIG];
  AbortMessage **abort_message;
  const void *outermost_call;
  atomic_bool is_naming;
  pthread_t naming_thread;
  sigjmp_buf give_up_naming;
  Signature signature;
  Frames frames;
} state;

/* Appends what the runtime libraries have printed, and makes them forget it. */
static void take_abort_message(Text *output) {
  AbortMessage *message = state.abort_message ? *state.abort_message : NULL;
  if (message) {
    text_format(output, "%s", message->text);
    message->text[0] = '\0';
  }
  const ExceptionType *type = current_exception_type();
  if (!type) return;
  char *name = demangle(type->name + (type->name[0] == '*'), NULL, NULL, NULL);
  text_format(output, "terminate called after throwing an instance of '%s'\n", name ? name : "?");
  free(name);
  end_catch();
}

static void take_frames(const void *signal_return, Frames *frames) {
  void *addresses[MAX_FRAMES + HANDLER_FRAMES];
  const int count = backtrace(addresses, LENGTH(addresses));
  int first = 0;
  while (first < count && addresses[first++] != signal_return) continue;
  int end = first;
  while (end < count && (end + 1 == count || addresses[end + 1] != state.outermost_call)) end++;
  name_own_frames(addresses + first, (size_t)(end - first), frames);
}

/* `signal_return` is the kernel's return from the handler, which comes just before the fault. */
static void name_crash(int number, const void *signal_return) {
  Text output = {0};
  if (number == SIGABRT) take_abort_message(&output);
  memset(&state.frames, 0, sizeof state.frames);
  state.signature = crash_signature(number, text_string(&output), "");
  if (!names_crash_site(text_string(&output))) {
    take_frames(signal_return, &state.frames);
    state.signature = crash_signature(number, text_string(&output), state.frames.text);
  }
  ARRAY_FREE(output);
}

/* The signal comes again once the handler returns, so the earlier one sees the true stack. */
static void forward_signal(int number, const siginfo_t *information) {
  stop_catching_crashes();
  const bool faults_again = information->si_code > 0 && number != SIGTRAP && number != SIGSYS;
  if (faults_again) return;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  raise(number);
}

static void on_locked_heap(int number) {
  (void)number;
  if (state.handler) state.handler(&(Signature){"crash in the allocator"}, CRASH_WITH_LOCKED_HEAP);
  _exit(EXIT_LIBFUZZER_CRASH);
}

/* A crash inside malloc, as endless recursion often gives, may hold its lock. This borrows
 * libFuzzer's alarm to find out. */
static void exit_if_heap_is_locked(void) {
  if (sigsetjmp(state.give_up_naming, true)) on_locked_heap(0);
  struct sigaction action;
  struct itimerval timer;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, &action);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {HANDLER_SECONDS}}, &timer);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_locked_heap}, NULL);
  void *volatile block = malloc(BEYOND_THREAD_CACHE);
  free(block);
  sigaction(SIGALRM, &action, NULL);
  setitimer(ITIMER_REAL, &timer, NULL);
}

static void on_signal(int number, siginfo_t *information, void *context) {
  (void)context;
  if (atomic_exchange(&state.is_naming, true)) {
    /* A broken heap or stack has crashed the naming too. */
    if (pthread_equal(state.naming_thread, pthread_self())) siglongjmp(state.give_up_naming, 1);
    sleep(HANDLER_SECONDS);
  } else {
    state.naming_thread = pthread_self();
    state.signature = (Signature){"crash"};
    exit_if_heap_is_locked();
    if (sigsetjmp(state.give_up_naming, true)) {
      exit_if_heap_is_locked();
    } else {
      name_crash(number, __builtin_return_address(0));
    }
    state.is_naming = false;
    if (state.handler) state.handler(&state.signature, CRASH_BY_SIGNAL);
  }
  forward_signal(number, information);
}

static void on_sanitizer_report(const char *report) {
  if (!state.handler) return;
  state.signature = crash_signature(0, report, "");
  state.handler(&state.signature, CRASH_BY_SANITIZER);
  stop_catching_crashes();
}

/* libFuzzer has taken the one death callback that all sanitizers share. */
static void watch_address_sanitizer(void) {
  void (*set_callback)(void (*)(const char *)) = NULL;
  const void *symbol = dlsym(RTLD_DEFAULT, "__asan_set_error_report_callback");
  memcpy(&set_callback, &symbol, sizeof set_callback);
  if (set_callback) set_callback(on_sanitizer_report);
}

void catch_crashes(CrashHandler *handler) {
  if (state.handler) return;
  state.handler = handler;
  state.abort_message = dlsym(RTLD_DEFAULT, "__abort_msg");
  watch_address_sanitizer();
  /* The first call loads a library, which a broken heap would not survive. */
  void *unused = NULL;
  backtrace(&unused, 1);
  const stack_t stack = {.ss_sp = map_shared(HANDLER_STACK_SIZE), .ss_size = HANDLER_STACK_SIZE};
  if (stack.ss_sp) sigaltstack(&stack, NULL);
  const struct sigaction action = {.sa_sigaction = on_signal,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (int number = 1; number < NSIG; number++) {
    if (is_crash_signal(number)) sigaction(number, &action, &state.previous_actions[number]);
  }
}

void stop_catching_crashes(void) {
  if (!state.handler) return;
  state.handler = NULL;
  for (int number = 1; number < NSIG; number++) {
    if (is_crash_signal(number)) sigaction(number, &state.previous_actions[number], NULL);
  }
}

void set_outermost_call(const void *return_address) { state.outermost_call = return_address; }
