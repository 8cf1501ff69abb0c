#include "fuzz/targets/process.h"

#include <signal.h>

#include "fuzz/targets/signature.h"
#include "fuzz/targets/stack.h"

/* A shell exits with this plus the signal that killed its command. */
enum { SHELL_SIGNAL_BASE = 128 };

static int signal_of(const ChildExit *ending) {
  return ending->signal ? ending->signal : MAX(ending->status - SHELL_SIGNAL_BASE, 0);
}

static bool was_ended_from_outside(const ChildExit *ending) {
  const int signal = signal_of(ending);
  return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

static ProcessEnd judge(const ChildExit *ending) {
  const char *output = text_string(&ending->output);
  const int signal = signal_of(ending);
  const bool failed = ending->signal || ending->status;
  if (ending->out_of_time || signal == SIGXCPU) return PROCESS_OUT_OF_TIME;
  /* A SIGKILL that comes again is the kernel's, for want of memory. */
  if (ending->out_of_memory || signal == SIGKILL || signal == SIGXFSZ ||
      (failed && reports_lack_of_memory(output))) {
    return PROCESS_OUT_OF_MEMORY;
  }
  if (is_crash_signal(signal) || has_sanitizer_report(output) ||
      (failed && names_crash_site(output))) {
    return PROCESS_CRASHED;
  }
  return PROCESS_EXITED;
}

static bool run_once(const Workspace *workspace, char *const *arguments, Limits limits,
                     ChildExit *ending, Error *error) {
  Child child;
  ARRAY_FREE(ending->output);
  if (!start_program(&child, arguments, error)) return false;
  *ending = workspace_finish_child(workspace, &child, limits);
  return true;
}

bool run_process(const Workspace *workspace, char *const *arguments, Limits limits,
                 Process *process, Error *error) {
  ChildExit ending = {0};
  *process = (Process){0};
  if (!run_once(workspace, arguments, limits, &ending, error)) return false;
  if (was_ended_from_outside(&ending) && !run_once(workspace, arguments, limits, &ending, error)) {
    return false;
  }
  const int signal = signal_of(&ending);
  process->end = judge(&ending);
  process->was_stopped = ending.out_of_time || ending.out_of_memory;
  process->output = ending.output;
  process->status = ending.signal ? SHELL_SIGNAL_BASE + ending.signal : ending.status;
  if (process->end != PROCESS_CRASHED) return true;
  process->status = is_crash_signal(signal) ? signal : 0;
  if (process->status && !names_crash_site(text_string(&process->output))) {
    trace_crash(workspace, arguments, limits, signal, &process->stack);
  }
  return true;
}

void process_free(Process *process) {
  ARRAY_FREE(process->output);
  ARRAY_FREE(process->stack);
}
