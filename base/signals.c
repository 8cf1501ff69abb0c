#include "base/signals.h"

#include <stddef.h>

void watch_signals(SignalWatch *watch) {
  sigemptyset(&watch->signals);
  sigaddset(&watch->signals, SIGCHLD);
  for (int number = 1; number < SIGRTMIN; number++) {
    struct sigaction action;
    /* Under nohup, a hangup stays ignored. */
    if (asks_to_stop(number) && sigaction(number, NULL, &action) == 0 &&
        action.sa_handler != SIG_IGN) {
      sigaddset(&watch->signals, number);
    }
  }
  /* If SIGCHLD was inherited as ignored, the children's statuses would be thrown away. */
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &watch->old_child_action);
  sigprocmask(SIG_BLOCK, &watch->signals, &watch->old_mask);
}

void unwatch_signals(const SignalWatch *watch) {
  sigaction(SIGCHLD, &watch->old_child_action, NULL);
  sigprocmask(SIG_SETMASK, &watch->old_mask, NULL);
}

int wait_for_stop(const SignalWatch *watch, double seconds) {
  const time_t whole = (time_t)seconds;
  const struct timespec limit = {whole, (long)((seconds - (double)whole) * 1e9)};
  const int signal = sigtimedwait(&watch->signals, NULL, &limit);
  return asks_to_stop(signal) ? signal : 0;
}
