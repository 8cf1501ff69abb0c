/* For a process that waits for its children, and for a request to stop: SIGINT, SIGTERM
 * or SIGHUP. */
#ifndef SPVMORPH_BASE_SIGNALS_H
#define SPVMORPH_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef struct {
  sigset_t signals, old_mask;
  struct sigaction old_child_action;
} SignalWatch;

/* Until unwatch_signals, those signals do nothing but end a wait. */
void watch_signals(SignalWatch *watch);
void unwatch_signals(const SignalWatch *watch);

/* Returns once a child has ended or the time is up, with 0; or else with the request's signal. */
int wait_for_stop(const SignalWatch *watch, double seconds);

static inline bool asks_to_stop(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
}

#endif
