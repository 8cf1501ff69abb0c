#define _GNU_SOURCE /* NOLINT: the C library's name, which gives dladdr and NSIG. */

#include "run/vulkan/crash_handler.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/process/child.h"

/* The handler and the kernel's way back from it come before the fault. */
enum { HANDLER_FRAMES = 2, HANDLER_STACK_SIZE = 1 << 18, HANDLER_SECONDS = 2 };

/* A signal handler gets no context. Only children set this. */
static _Atomic(Frames *) destination;

static void add_frames(Frames *frames, void *const *addresses, int count) {
  Dl_info own = {0};
  dladdr("any address in this program", &own);
  int first = 0;
  /* A sanitizer's wrapper of backtrace may come before the handler. */
  for (Dl_info found; first < count; first++) {
    if (dladdr(addresses[first], &found) && found.dli_fbase == own.dli_fbase) break;
  }
  for (int i = first + HANDLER_FRAMES; i < count; i++) {
    const bool is_fault = i == first + HANDLER_FRAMES;
    /* After a call that never returns, the next instruction may be another function's. */
    const char *address = (const char *)addresses[i] - !is_fault;
    Dl_info found = {0};
    dladdr(address, &found);
    if (found.dli_fbase == own.dli_fbase && !is_fault) return;
    frames_add(frames, (Frame){found.dli_fname, found.dli_sname,
                               (uintptr_t)address - (uintptr_t)found.dli_fbase,
                               (uintptr_t)address - (uintptr_t)found.dli_saddr});
  }
}

static void record_crash(int number) {
  Frames *frames = atomic_exchange(&destination, NULL);
  if (frames) {
    void *addresses[MAX_FRAMES + 2 * HANDLER_FRAMES];
    add_frames(frames, addresses, backtrace(addresses, LENGTH(addresses)));
  } else {
    /* Another thread crashed first, and will end the process unless it is stuck. */
    sleep(HANDLER_SECONDS);
  }
  signal(number, SIG_DFL);
  raise(number);
}

void install_crash_handler(Frames *frames) {
  destination = frames;
  /* The first call loads a library, which a broken heap would not survive. */
  void *unused = NULL;
  backtrace(&unused, 1);
  const stack_t stack = {.ss_sp = map_shared(HANDLER_STACK_SIZE), .ss_size = HANDLER_STACK_SIZE};
  if (stack.ss_sp) sigaltstack(&stack, NULL);
  struct sigaction action = {.sa_handler = record_crash, .sa_flags = SA_ONSTACK};
  sigfillset(&action.sa_mask);
  for (int number = 1; number < NSIG; number++) {
    if (is_crash_signal(number)) sigaction(number, &action, NULL);
  }
}
